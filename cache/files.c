#include "cache/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

bool kl_file_read(int descriptor, kl_text *contents) {
    char block[4096];
    ssize_t count;
    do {
        count = TEMP_FAILURE_RETRY(read(descriptor, block, sizeof block));
        if (count < 0)
            return false;
        kl_text_append(contents, block, (size_t)count);
    } while (count && !contents->failed);
    if (contents->failed)
        errno = ENOMEM;
    return !contents->failed;
}

bool kl_file_fill(int descriptor, const void *bytes, size_t size) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
        errno = EFBIG;
        return false;
    }
    for (size_t done = 0; done < size;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(write(descriptor, (const char *)bytes + done, size - done));
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

bool kl_file_create(const char *path, const void *bytes, size_t size) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (descriptor < 0)
        return false;
    bool written = kl_file_fill(descriptor, bytes, size);
    if (close(descriptor) == 0 && written)
        return true;
    int reason = errno;
    unlink(path);
    errno = reason;
    return false;
}

bool kl_folder_make(const char *path, mode_t mode) {
    char *parent = strdup(path);
    if (!parent)
        return false;
    for (char *slash = strchr(parent, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(parent, mode);
        *slash = '/';
    }
    free(parent);
    return mkdir(path, mode) == 0 || errno == EEXIST;
}

kiln_status kl_path_absolute(const char *path, char **absolute) {
    kl_text text = {0};
    *absolute = NULL;
    if (path[0] != '/') {
        char *current = getcwd(NULL, 0);
        if (!current)
            return kl_fail(KILN_ERROR_FILE, "%s is relative to an unusable working folder: %m",
                           path);
        kl_text_printf(&text, "%s/", current);
        free(current);
    }
    kl_text_add(&text, path);
    return kl_text_finish(&text, absolute);
}

const char *kl_environment(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}
