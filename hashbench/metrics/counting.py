"""The count table: for each query and distance, the irrelevant and the relevant items."""


from hashbench.metrics.compiling import kernel, popcount


@kernel
def count(query, database, relevant, out):
    for item in range(len(database)):
        distance = 0
        for word in range(len(query)):
            distance += popcount(query[word] ^ database[item, word])
        out[relevant[item], distance] += 1
