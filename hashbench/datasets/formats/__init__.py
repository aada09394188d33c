"""From a user's files to a dataset, in three steps. `importing` runs them.

1. `sources` finds the files, in folders and zips too.
2. `mat`, `numpy_files`, `tables` and `hdf5` turn bytes into arrays, and `columns` sorts a table's
   columns. `variables` puts the arrays of all the files under one set of names.
3. `roles` decides by `names` which are views and which labels, `stated_splits` finds a split, and `assembly`
   joins them.
"""
