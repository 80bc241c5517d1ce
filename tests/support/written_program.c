/* Writes the rows of such a recording. */
#include "written_program.h"

#include "test.h"

#include <stdio.h>

static const char *const calls[] = {[AT_MAKE] = "clCreateBuffer",
				    [AT_WRITE] = "clEnqueueWriteBuffer",
				    [AT_LAUNCH] = "clEnqueueNDRangeKernel",
				    [AT_READ] = "clEnqueueReadBuffer",
				    [AT_FINISH] = "clFinish",
				    [AT_RELEASE] = "clReleaseMemObject",
				    [AT_KERNEL] = "clCreateKernel",
				    [AT_MARKER] = "clEnqueueMarker",
				    [AT_BINDING] = "clCreateKernel"};

long written_now;
static long busy_until, last_id;
static FILE *file;

void written_begin(const char *lines)
{
	written_now = busy_until = 1000;
	last_id = 0;
	assert_non_null(file = fopen("program.csv", "w"));
	fprintf(file,
		"# format=2\n# segment=1\n# device=Model\n"
		"# records=wait-lists waits setup accesses\n%s"
		"kind,kernel,queue,queued_us,start_us,end_us,command_id,call_site,host_thread,"
		"watch_detail,waits_for,queue_mode,enqueue_call_ns,memory_accesses,groups,"
		"local_size,transfer_bytes,transfer_direction\n",
		lines);
	for (int site = AT_MAKE; site <= AT_BINDING; site++)
		fprintf(file, "# site=%d %d %s main main.c program -\n", site,
			10 * (site == AT_BINDING ? AT_LAUNCH : site), calls[site]);
}

static void begin_work(const char *kind, const char *name, int site, long length,
		       const char *detail)
{
	long start = MAX(written_now + 1, busy_until);

	busy_until = start + length;
	fprintf(file, "%s,%s,0,%ld,%ld,%ld,%ld,%d,1,%s,,in-order,", kind, name, written_now, start,
		busy_until, ++last_id, site, detail);
}

void written_launch(const char *name, long length, unsigned groups, unsigned local_size,
		    const char *accesses, const char *detail)
{
	begin_work("kernel", name, AT_LAUNCH, length, detail);
	fprintf(file, "1000,%s,%u,%u\n", accesses, groups, local_size);
	written_now++;
}

static void add_call(const char *kind, const char *name, int site, long until, const char *detail)
{
	fprintf(file, "%s,%s,%s,,%ld,%ld,%ld,%d,1,%s,,%s\n", kind, name, *kind == 's' ? "" : "0",
		written_now, until, ++last_id, site, detail, *kind == 'm' ? "in-order" : "");
	written_now = until;
}

void written_transfer(int site, long length, int object, long bytes, const char *detail)
{
	begin_work("transfer", site == AT_WRITE ? "WriteBuffer" : "ReadBuffer", site, length,
		   detail);
	if (site == AT_WRITE)
		fprintf(file, ",read:host:0:0:4096:%ld+write:buffer:%d:1:0:%ld,,,%ld,to-device\n",
			bytes, object, bytes, bytes);
	else
		fprintf(file, ",read:buffer:%d:1:0:%ld+write:host:0:0:4096:%ld,,,%ld,to-host\n",
			object, bytes, bytes, bytes);
	add_call("wait", calls[site], site, busy_until, "");
}

void written_call(int site, long length, const char *detail)
{
	add_call(site == AT_MARKER ? "marker" : "setup", calls[site], site, written_now + length,
		 detail);
}

void written_flush(long length)
{
	add_call("flush", "clFlush", 0, written_now + length, "");
}

void written_finish(void)
{
	add_call("wait", "clFinish", AT_FINISH, MAX(written_now, busy_until), "");
}

void written_end(void)
{
	written_finish();
	assert_int_equal(fclose(file), 0);
}
