// A blocking client that knows no protocol, so that it costs Clockwork and Redis the same.
//
// Usage: round_trips PORT LINES SECONDS < REQUEST. Sends the request to 127.0.0.1:PORT and waits
// for a reply of LINES lines, over and over. Prints the mean seconds of a round trip.
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static char request[1 << 20], reply[1 << 16];

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static bool round_trip(int connection, size_t size, long lines) {
    if (send(connection, request, size, MSG_NOSIGNAL) != (ssize_t)size) {
        return false;
    }
    while (lines > 0) {
        ssize_t received = recv(connection, reply, sizeof reply, 0);
        if (received <= 0) {
            return false;
        }
        const char *end = reply + received;
        for (const char *at = reply; (at = memchr(at, '\n', (size_t)(end - at))); at++) {
            lines--;
        }
    }
    return lines == 0;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("usage: round_trips PORT LINES SECONDS < REQUEST\n", stderr);
        return 2;
    }
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtol(argv[1], NULL, 10)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    long lines = strtol(argv[2], NULL, 10);
    double seconds = strtod(argv[3], NULL);
    size_t size = fread(request, 1, sizeof request, stdin);
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    if (connection < 0 || connect(connection, (struct sockaddr *)&address, sizeof address) != 0) {
        perror("round_trips");
        return 1;
    }
    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));

    double began = now(), elapsed = 0;
    long trips = 0;
    do {
        if (!round_trip(connection, size, lines)) {
            fputs("round_trips: the reply was cut short or too long\n", stderr);
            return 1;
        }
        trips++;
        elapsed = now() - began;
    } while (elapsed < seconds);
    printf("%.9g\n", elapsed / (double)trips);
    close(connection);
    return 0;
}
