/* A plug-in for host.c, built once for each VERSION. */
#include "../plain.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>

#ifndef VERSION
#define VERSION 0
#endif

void tell_version(void);
void leave_a_command(void);
void start_worker(void);

static cl_command_queue queue;
static struct task task;
static pthread_t worker;
static sem_t started, stopping;

static void set_up(void)
{
	plain_open();
	queue = plain_queue(0);
	task = plain_task(1, 1);
}

void tell_version(void)
{
	set_up();
	printf("version %u\n", VERSION + plain_read(queue, &task));
}

void leave_a_command(void)
{
	set_up();

	cl_event never = clCreateUserEvent(plain_context, NULL);

	plain_launch(queue, &task, &never, NULL);
}

/* It makes new calls while the dynamic linker, which holds its lock, waits for it. */
static void *work(void *unused)
{
	set_up();
	sem_post(&started);
	sem_wait(&stopping);
	plain_read(queue, &task);
	MUST(clReleaseMemObject(task.buffer));
	MUST(clReleaseCommandQueue(queue));
	puts("worker stopped");
	return NULL;
}

void start_worker(void)
{
	MUST(sem_init(&started, 0, 0) || sem_init(&stopping, 0, 0));
	MUST(pthread_create(&worker, NULL, work, NULL));
	sem_wait(&started);
}

__attribute__((destructor)) static void stop_worker(void)
{
	if (!worker)
		return;
	sem_post(&stopping);
	pthread_join(worker, NULL);
}
