/* Runs a fuzz target on every file of a folder, where there is no libFuzzer. */
#include "fuzz.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    static uint8_t data[1 << 16];
    DIR *folder = argc == 2 ? opendir(argv[1]) : NULL;
    if (!folder) {
        fprintf(stderr, "usage: %s FOLDER\n", argv[0]);
        return 2;
    }
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] == '.')
            continue;
        fprintf(stderr, "%s\n", entry->d_name);
        int file = openat(dirfd(folder), entry->d_name, O_RDONLY);
        ssize_t size = read(file, data, sizeof data);
        require(size >= 0);
        close(file);
        LLVMFuzzerTestOneInput(data, (size_t)size);
        count++;
    }
    closedir(folder);
    require(count > 0);
    return 0;
}
