/* Accepts watched processes, and maps the memory that they share. */
#include "clgantt/watch/viewer_socket.h"

#include "clgantt/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

bool viewer_socket_open(struct viewer_socket *viewer, struct error *error)
{
	uint64_t secret[2] = {0};
	bool named = getrandom(secret, sizeof(secret), 0) == sizeof(secret);

	TEXT_SET(viewer->name, "clgantt-%016" PRIx64 "%016" PRIx64, secret[0], secret[1]);

	struct sockaddr_un address = socket_address(viewer->name);

	viewer->socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (named && viewer->socket >= 0 &&
	    bind(viewer->socket, (struct sockaddr *)&address, sizeof(address)) == 0 &&
	    listen(viewer->socket, SOMAXCONN) == 0)
		return true;
	return error_set(error, "cannot open a socket for the program to report on: %s",
			 strerror(errno));
}

int viewer_socket_accept(const struct viewer_socket *viewer)
{
	int socket = -1;

	while ((socket = accept4(viewer->socket, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0 &&
	       socket_own_peer(socket) < 0)
		close(socket);
	return socket;
}

/* Memory that could shrink would end the viewer with SIGBUS. */
static struct shared_memory *map_memory(int memory, ino_t *inode)
{
	int seals = fcntl(memory, F_GET_SEALS);
	struct stat status;

	if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(memory, &status) != 0 ||
	    status.st_size != sizeof(struct shared_memory))
		return NULL;

	*inode = status.st_ino;

	struct shared_memory *shared =
		mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);

	if (shared != MAP_FAILED && shared->version == SHARED_VERSION)
		return shared;
	if (shared != MAP_FAILED)
		munmap(shared, sizeof(*shared));
	return NULL;
}

struct shared_memory *viewer_socket_take_memory(int socket, ino_t *inode, int *failure)
{
	struct greeting greeting;
	struct msghdr *message = greeting_message(&greeting);
	int memory = -1;

	message->msg_controllen = CMSG_LEN(sizeof(memory));
	if (recvmsg(socket, message, MSG_CMSG_CLOEXEC) != 1)
		return NULL;
	*failure = (message->msg_flags & MSG_CTRUNC) ? EMFILE : greeting.byte;
	if (*failure || !CMSG_FIRSTHDR(message) || CMSG_FIRSTHDR(message)->cmsg_type != SCM_RIGHTS)
		return NULL;
	memcpy(&memory, greeting.control + CMSG_LEN(0), sizeof(memory));

	errno = 0;

	struct shared_memory *shared = map_memory(memory, inode);

	if (!shared)
		*failure = errno == ENOMEM ? ENOMEM : EPROTO;
	close(memory);
	return shared;
}

bool viewer_socket_has_hung_up(int socket)
{
	struct pollfd end = {socket, POLLRDHUP, 0};

	return poll(&end, 1, 0) > 0 && end.revents & (POLLHUP | POLLRDHUP);
}
