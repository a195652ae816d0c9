classic_sources = files('classic.c', 'layout.c')
