mode = "fast"
