"""What several layers need from the machine: files, programs, memory and downloads."""
