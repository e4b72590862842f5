/* Prints the code of cuInit and the PCI bus of each device, with SMS set its SM count too;
 * Given "fork", it prints what a child forked after both libraries started gets from cuInit, an
 * NVML count, NVML init and a count. Given "wait", it prints GPU 0's next Xid and temperature. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALL(library, name, parameters) ((int(*) parameters)dlsym(library, #name))

static int wait_for_xid(void *nvml) {
    struct { void *device; unsigned long long type, data; unsigned instances[2]; } event;
    void *gpu, *set;
    unsigned celsius;
    if (CALL(nvml, nvmlDeviceGetHandleByIndex_v2, (unsigned, void **))(0, &gpu) ||
        CALL(nvml, nvmlEventSetCreate, (void **))(&set) ||
        CALL(nvml, nvmlDeviceRegisterEvents, (void *, unsigned long long, void *))(gpu, 8, set) ||
        CALL(nvml, nvmlEventSetWait_v2, (void *, void *, unsigned))(set, &event, 60000) ||
        CALL(nvml, nvmlDeviceGetTemperature, (void *, int, unsigned *))(gpu, 0, &celsius))
        return 1;
    printf("%llu %u", event.data, celsius);
    return 0;
}

int main(int argc, char **argv) {
    void *cuda = dlopen("libcuda.so.1", RTLD_NOW), *nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    int code = CALL(cuda, cuInit, (unsigned))(0), value;
    if (argc == 1) {
        printf("%d:", code);
        for (int i = 0; !CALL(cuda, cuDeviceGetAttribute, (int *, int, int))(&value, 33, i); i++) {
            printf(" %02x", value);
            if (getenv("SMS") && !CALL(cuda, cuDeviceGetAttribute, (int *, int, int))(&value, 16, i))
                printf("/%d", value);
        }
        return 0;
    }
    CALL(nvml, nvmlInit_v2, (void))();
    if (!strcmp(argv[1], "wait"))
        return wait_for_xid(nvml);
    if (fork() != 0)
        return wait(NULL) < 0;
    printf("%d", CALL(cuda, cuInit, (unsigned))(0));
    printf(" %d", CALL(nvml, nvmlDeviceGetCount_v2, (int *))(&value));
    printf(" %d", CALL(nvml, nvmlInit_v2, (void))());
    printf(" %d", CALL(nvml, nvmlDeviceGetCount_v2, (int *))(&value));
    return 0;
}
