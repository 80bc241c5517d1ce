/* The viewer's end of the socket, on which the user's own processes hand over their memory. */
#ifndef CLGANTT_WATCH_VIEWER_SOCKET_H
#define CLGANTT_WATCH_VIEWER_SOCKET_H

#include "clgantt/base/error.h"
#include "clgantt/watch/shared_memory.h"

#include <sys/types.h>

struct viewer_socket {
	int socket;
	char name[64];
};

bool viewer_socket_open(struct viewer_socket *viewer, struct error *error);
/* The socket of a process that is waiting to be heard, or -1. */
int viewer_socket_accept(const struct viewer_socket *viewer);
/*
 * Maps the shared memory that has come on a socket; NULL if it has not yet. If the process
 * could make none, or it cannot be used, `failure` gets an errno.
 */
struct shared_memory *viewer_socket_take_memory(int socket, ino_t *inode, int *failure);
bool viewer_socket_has_hung_up(int socket);

#endif
