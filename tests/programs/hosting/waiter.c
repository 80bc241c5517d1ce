/* A plug-in for host.c. The two VERSIONs have the same size, and wait on different lines. */
#include "../plain.h"

#ifndef VERSION
#define VERSION 0
#endif

void wait_once(void);

void wait_once(void)
{
	plain_open();
#if VERSION == 1
	MUST(clFinish(plain_queue(0))); /* waits first */
#else
	MUST(clFinish(plain_queue(0))); /* waits second */
#endif
}
