"""From bytes to named arrays, with a module for each format. `sources` finds the files, in zips too."""
