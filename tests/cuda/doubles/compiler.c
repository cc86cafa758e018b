/* A stand-in for libnvrtc. */
#include "doubles.h"

#include <dlfcn.h>
#include <locale.h>
#include <nvrtc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

fake_nvrtc fake_nvrtc_state;
static fake_nvrtc *const fake = &fake_nvrtc_state;

typedef struct program {
    bool broken, machine_code;
    char log[256], ptx[128];
} program;

static const char cubin[] = "\177ELF of no machine";
static const int architectures[] = {75, 80, 86, 90};

nvrtcResult nvrtcVersion(int *major, int *minor) {
    Dl_info self;
    dladdr(architectures, &self);
    char *rest;
    *major = (int)strtol(strrchr(self.dli_fname, '/') + strlen("/libnvrtc.so."), &rest, 10);
    *minor = (int)strtol(rest + 1, NULL, 10);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
    *count = sizeof architectures / sizeof *architectures;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *list) {
    memcpy(list, architectures, sizeof architectures);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *handle, const char *source, const char *name,
                               int count, const char *const *headers, const char *const *names) {
    (void)count, (void)headers, (void)names;
    program *made = calloc(1, sizeof *made);
    if (!made)
        return NVRTC_ERROR_OUT_OF_MEMORY;
    made->broken = strstr(source, "nosuch");
    if (made->broken)
        snprintf(made->log, sizeof made->log, "%s(1): error: identifier \"nosuch\" is undefined\n",
                 name);
    fake->programs_made++;
    *handle = (nvrtcProgram)made;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *handle) {
    free(*handle);
    *handle = NULL;
    fake->programs_destroyed++;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram handle, const char *expression) {
    (void)handle, (void)expression;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram handle, const char *expression, const char **name) {
    (void)handle;
    *name = expression;
    return NVRTC_SUCCESS;
}

static void disturb_process(int version) {
    if (version <= 1201)
        setlocale(LC_ALL, "C");
    struct sigaction action;
    if (version <= 1300 && !fake->compiles && !sigaction(SIGTERM, NULL, &action))
        signal(SIGTERM, action.sa_handler);
}

static bool meet_the_others(void) {
    static atomic_int arrived;
    if (!fake->rendezvous)
        return true;
    arrived++;
    for (int tries = 0; tries < 30000 && arrived < fake->rendezvous; tries++)
        usleep(1000);
    return arrived >= fake->rendezvous;
}

static void record_options(int count, const char *const *options) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    size_t used = 0;
    for (int k = 0; k < count && used < sizeof fake->options; k++)
        used += snprintf(fake->options + used, sizeof fake->options - used, "%s ", options[k]);
    pthread_mutex_unlock(&lock);
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram handle, int count, const char *const *options) {
    program *work = (program *)handle;
    int major, minor;
    nvrtcVersion(&major, &minor);
    int version = major * 100 + minor;
    disturb_process(version);
    record_options(count, options);
    fake->compiles++;
    for (const char *const *option = options; option < options + count; option++) {
        if ((!strcmp(*option, "--minimal") && version < 1204) ||
            (!strcmp(*option, "--no-cache") && version < 1209))
            return NVRTC_ERROR_INVALID_OPTION;
        if (!strncmp(*option, "-arch=", strlen("-arch="))) {
            work->machine_code = strstr(*option, "sm_");
            snprintf(work->ptx, sizeof work->ptx,
                     "// Cuda compilation tools, release %d.%d, V0\n.target sm%s\n", major, minor,
                     strchr(*option, '_'));
        }
    }
    return work->broken || !meet_the_others() ? NVRTC_ERROR_COMPILATION : NVRTC_SUCCESS;
}

#define OUTPUT(name, text, present)                                                                \
    nvrtcResult nvrtcGet##name##Size(nvrtcProgram handle, size_t *size) {                          \
        const program *work = (const program *)handle;                                             \
        *size = (present) ? strlen(text) + 1 : 0;                                                  \
        return NVRTC_SUCCESS;                                                                      \
    }                                                                                              \
    nvrtcResult nvrtcGet##name(nvrtcProgram handle, char *bytes) {                                 \
        const program *work = (const program *)handle;                                             \
        memcpy(bytes, text, (present) ? strlen(text) + 1 : 0);                                     \
        return NVRTC_SUCCESS;                                                                      \
    }

OUTPUT(ProgramLog, work->log, true)
OUTPUT(PTX, work->ptx, true)
OUTPUT(CUBIN, cubin, work->machine_code)
