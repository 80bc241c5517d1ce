/*
 * Exports CPython's functions, and gives the version in IMPOSTOR_VERSION. Its thread's state leads
 * to memory that cannot be read.
 */
#include "../plain.h"

#include <stdlib.h>
#include <sys/mman.h>

const char *Py_GetVersion(void);
int Py_IsInitialized(void);
void *PyGILState_GetThisThreadState(void);
int PyCode_Addr2Line(const void *code, int offset);

char PyCode_Type[8], PyUnicode_Type[8], PyBytes_Type[8];
static void *state[64];

const char *Py_GetVersion(void)
{
	return getenv("IMPOSTOR_VERSION");
}

int Py_IsInitialized(void)
{
	return 1;
}

void *PyGILState_GetThisThreadState(void)
{
	return state;
}

int PyCode_Addr2Line(const void *code, int offset)
{
	abort();
}

int main(void)
{
	void *forbidden = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (size_t i = 0; i < sizeof(state) / sizeof(*state); i++)
		state[i] = forbidden;
	plain_open();
	MUST(clFinish(plain_queue(0))); /* waits */
	return 0;
}
