/*
 * What each call site of a watched program costs, and the host's own code between two of them.
 * Zeroed, each of these is empty.
 */
#ifndef CLGANTT_ANALYSIS_SITE_TABLE_H
#define CLGANTT_ANALYSIS_SITE_TABLE_H

#include "clgantt/analysis/order/order.h"
#include "clgantt/base/heap.h"
#include "clgantt/base/id_map.h"
#include "clgantt/trace/outcome.h"

enum { SITE_ROWS_MAX = 1024, HOST_CODE_ROWS_MAX = 256 };

/* The calls that can be too small to be worth making one by one. */
enum small_kind { SMALL_TRANSFER, SMALL_ORDERING, SMALL_FLUSH, SMALL_KERNEL_MAKING, SMALL_KINDS };

struct site_row {
	uint16_t site;          /* 0 for all flushes, whose sites are not captured */
	uint8_t kind;           /* of its commands or calls */
	uint64_t calls, errors; /* the calls are those that were accepted */
	/* The host's time in the calls, and the time of the commands. */
	int64_t host_ns, device_ns;
	int64_t bytes; /* moved, mapped or made; NO_TIME if it is no such call */
	/* The first command's or call's name, and whether others had another. */
	uint16_t name;
	uint8_t device;
	bool has_other_names;
	bool copies_host_memory; /* its commands are reads or writes */
	/* Its cheap calls, and the time with no kernel running that went to them. */
	struct small_calls {
		enum small_kind kind;
		uint64_t count;
		int64_t ns, before_kernels_ns, bytes;
	} small;
	/* Its waits that lasted long, for many launches. */
	struct long_waits {
		uint64_t count, launches, fewest_launches, most_launches;
		int64_t ns;
	} long_waits;
};

/* The time from the return of one call to the same thread's next. */
struct host_code_row {
	uint16_t after, before; /* the sites of those calls */
	uint64_t count;
	int64_t host_ns;
	int64_t idle_ns; /* for which no device had work, from the first kernel on */
};

/* It owns its rows. The sites with most time come first, and the code with most idle time. */
struct site_table {
	unsigned site_count, code_count;
	struct site_row *sites;
	struct host_code_row *code;
};

struct site_table_builder {
	struct id_map sites, code, threads;
	struct heap kernel_ends; /* of those in flight */
	int64_t idle_ns;         /* as last given */
	int64_t busy_until_ns;   /* the latest end of any work */
	bool has_work, has_kernel;
	bool follows_small_transfer; /* with no kernel since */
};

/*
 * Takes every record, in the order of their calls. `idle_ns` is for how long no device has had
 * work, with the host in its own code, up to this call.
 */
void site_table_add(struct site_table_builder *builder, const struct ordered *ordered,
		    int64_t idle_ns);
/* Replaces what the table held. `outcome` has the errors. */
void site_table_read(const struct site_table_builder *builder, const struct outcome *outcome,
		     struct site_table *table);
void site_table_builder_clear(struct site_table_builder *builder);

/* NULL if the site has no row. */
const struct site_row *site_table_find(const struct site_table *table, uint16_t site);
struct site_table site_table_copy(const struct site_table *table);
void site_table_free(struct site_table *table);

/* A blocking transfer's time is both the host's and the device's, so the longer one counts. */
static inline int64_t site_row_weight_ns(const struct site_row *row)
{
	return MAX(row->host_ns, row->device_ns);
}

#endif
