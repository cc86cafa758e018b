# shellcheck shell=bash disable=SC2046
cc app.c $(pkg-config --cflags --libs kiln) -o app
cc app.c $(pkg-config --cflags --libs --static kiln | sed 's/-lkiln/-l:libkiln.a/') -o app-static
