"""From a user's named arrays to a dataset, or to codes that can be scored. `reading` runs the steps.

1. `variables` puts the arrays of all the files under one set of names. `columns` does so for a table.
2. `names` says what each name means, and `roles` which variables are the views and which the labels.
3. `stated_splits` finds a split, and `assemble` joins it all. `releases/` has published layouts.

`codes` takes the place of the last two steps for `evaluate` and `audit`.
"""
