"""The machine: files, caches, downloads, threads, memory and progress."""
