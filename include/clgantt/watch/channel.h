/* The viewer's end of the socket, on which the user's own processes hand over their wires. */
#ifndef CLGANTT_WATCH_CHANNEL_H
#define CLGANTT_WATCH_CHANNEL_H
#include "clgantt/base/error.h"
#include "clgantt/watch/wire.h"

struct channel {
	int socket;
	char name[64];
};

bool channel_open(struct channel *channel, struct error *error);
/* The socket of a process that is waiting to be heard, or -1. */
int channel_accept(const struct channel *channel);
/* Maps the wire that has come on a socket; NULL if it has not yet, or is not one. */
struct wire *channel_take_wire(int socket);
bool channel_has_hung_up(int socket);

#endif
