/* Whether the user's suppressions name a call site, by its own line or by its library's. */
#ifndef CLGANTT_ANALYSIS_SUPPRESSION_H
#define CLGANTT_ANALYSIS_SUPPRESSION_H

#include "clgantt/config/suppressions.h"
#include "clgantt/trace/call_site.h"

/* `suppressions` may be NULL, and `kernel` too. */
static inline bool site_is_suppressed(const struct suppressions *suppressions,
				      const struct call_sites *sites, unsigned number,
				      const char *finding, const char *kernel)
{
	const struct call_site *site = suppressions ? call_sites_find(sites, number) : NULL;
	struct suspect_call suspect = {finding, kernel};

	if (site)
		suspect = (struct suspect_call){finding,    kernel,       site->function,
						site->file, site->module, site->caller,
						site->line};
	if (suppressions && suppressions_match(suppressions, &suspect))
		return true;
	if (!site || !*site->library.module)
		return false;
	suspect = (struct suspect_call){finding,
					kernel,
					site->library.function,
					site->library.file,
					site->library.module,
					NULL,
					site->library.line};
	return suppressions_match(suppressions, &suspect);
}

#endif
