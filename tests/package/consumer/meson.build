project('app', 'c')

executable('app', 'app.c', dependencies: dependency('kiln'), install: true)
