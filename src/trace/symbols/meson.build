symbols_sources = files()
symbols_needs = []
