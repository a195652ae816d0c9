classic_sources = files()
