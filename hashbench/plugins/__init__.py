"""A user's own code: loading it, giving its trials a working folder, and recording what they depend on.

1. A worker process serves one plugin (`load`), in a working folder of its own (`working_folder`).
2. A trial's cache key holds what is known before it runs (`fingerprint`, `pickling`).
3. Its cache entry holds what it was seen to use (`watching`, `folders`, `footprint`).
4. If that is in doubt, its result is used and is not cached. It never fails for that.
"""
