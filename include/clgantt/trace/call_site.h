/* The places in a watched program from which it calls OpenCL. Zeroed, the table is empty. */
#ifndef CLGANTT_TRACE_CALL_SITE_H
#define CLGANTT_TRACE_CALL_SITE_H

#include "clgantt/base/id_map.h"

enum { CALL_SITES_MAX = 16384, CALL_NAME_SIZE = 64, SITE_TEXT_SIZE = 200 };

/* A place in the code. What is not known is empty, or 0. */
struct frame {
	char function[SITE_TEXT_SIZE], file[SITE_TEXT_SIZE], module[SITE_TEXT_SIZE];
	uint32_t line;
};

/* A call, at the user's own line. What is not known is empty, or 0. */
struct call_site {
	char call[CALL_NAME_SIZE]; /* the OpenCL function */
	char function[SITE_TEXT_SIZE], file[SITE_TEXT_SIZE], module[SITE_TEXT_SIZE];
	char caller[SITE_TEXT_SIZE]; /* where that function was called, as text */
	uint32_t line;
	struct frame library; /* where a library made the call for that line */
	bool names_library;   /* it is more than a thin layer over OpenCL, and so worth naming */
};

struct call_sites {
	struct call_site *each;
	size_t count, capacity;
	struct id_map numbers; /* by a hash of the site */
};

/* Equal sites get the same number, from 1 up; 0 if there is no room. */
uint16_t call_sites_add(struct call_sites *sites, const struct call_site *site);
/* For a file, which numbers its own sites. A table is filled by this or by call_sites_add. */
void call_sites_put(struct call_sites *sites, uint16_t number, const struct call_site *site);
/* NULL if no site has that number. */
const struct call_site *call_sites_find(const struct call_sites *sites, unsigned number);
void call_sites_free(struct call_sites *sites);

uint64_t frame_hash(const struct frame *frame);

struct site_text {
	char text[3 * SITE_TEXT_SIZE];
};

/* Such as "solver.c:41 in step", or "gemm in libblas.so"; empty if nothing is known. */
struct site_text frame_place(const struct frame *frame);
struct site_text call_site_place(const struct call_site *site);
/* Such as "clFinish at solver.c:41 in step, called at main.c:9 in main". */
struct site_text call_site_describe(const struct call_site *site);

#endif
