"""What every other package needs: errors, limits, progress, arrays, threads and mapped files."""
