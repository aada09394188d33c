"""What every layer needs: errors, limits, files, arrays and fitted transforms."""
