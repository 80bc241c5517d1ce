/* The measures and phrases that the findings of several subjects use. */
#include "clgantt/analysis/findings/rules.h"

/* With this share of the commands lost, idle time may only be where the lost ones ran. */
#define LOST_SHARE_MOST 0.01
/* If kernels that fill the device take this share of all kernel time, overlap is not worth it. */
#define FILLING_SHARE 0.5
/* Kernels are a chain if this share of them have written memory in common with the one before. */
#define CHAIN_SHARE 0.9

void adjusted_shorten(struct adjusted *adjusted, int64_t idle_ns)
{
	struct figures *figures = &adjusted->figures;
	int64_t span_ns =
		MAX(figures->span_ns - idle_ns, llround(figures->busy * (double)figures->span_ns));
	double quicker = ratio(figures->span_ns, span_ns);

	figures->span_ns = span_ns;
	figures->busy *= quicker;
	figures->wall_speedup *= quicker;
	figures->launches_per_second *= quicker;
}

bool is_most(uint64_t part, uint64_t whole)
{
	return part > 0 && 2 * part >= whole;
}

bool is_set_to(const struct observation *seen, enum option_id id, int64_t value)
{
	return seen->segment->has_settings &&
	       settings_number(&seen->segment->settings, id) == value;
}

bool waits_for_each_kernel(const struct observation *seen)
{
	return seen->figures->counts.after_host_wait + 1 >= seen->figures->kernels;
}

bool is_incomplete(const struct observation *seen)
{
	const struct figures *figures = seen->figures;

	return seen->health->late || (double)(seen->health->dropped + figures->invalid) >
					     LOST_SHARE_MOST * (double)figures->commands;
}

bool kernels_fill_device(const struct observation *seen)
{
	return seen->figures->counts.filling_share >= FILLING_SHARE;
}

bool kernels_are_chain(const struct observation *seen)
{
	const struct independence_figures *figures = &seen->run->hazards.independence;

	return figures->neighbour_count && (double)figures->dependent_neighbours >=
						   CHAIN_SHARE * (double)figures->neighbour_count;
}

double shortness(const struct observation *seen)
{
	int64_t mean_ns = seen->figures->counts.mean_ns;

	return mean_ns == NO_TIME ? 0 : shortness_of(mean_ns);
}

bool is_one_untimed_chain(const struct observation *seen)
{
	return !is_timed(seen) &&
	       is_most(seen->figures->counts.with_wait_list, seen->figures->kernels) &&
	       is_set_to(seen, OPTION_QUEUES, 1);
}

/*
 * A table of times may hold just two kernels, so there a case at each kernel is enough. In a whole
 * program it must repeat.
 */
bool repeats(const struct observation *seen, uint64_t count)
{
	return count >= REPEATS_LEAST ||
	       (count && !records(seen, RECORDS_SETUP) && count + 1 >= seen->figures->kernels);
}

double cost_if_repeated(const struct observation *seen, int64_t lost_ns, const struct loss *pieces)
{
	int64_t longest_ns = pieces->count >= REPEATS_LEAST ? pieces->longest_ns : 0;
	bool is_habit =
		repeats(seen, pieces->count) &&
		ratio(lost_ns - longest_ns, seen->run->time.working_ns - longest_ns) >= COST_LEAST;

	return is_habit && !is_incomplete(seen) ? share_of_working(seen, lost_ns) : 0;
}

double cost_of_idling(const struct observation *seen, enum idle_cause cause)
{
	return cost_if_repeated(seen, seen->run->time.idle[cause].ns, &seen->run->time.idle[cause]);
}

double cost_of_part(const struct observation *seen, enum time_part part)
{
	int64_t lost_ns = seen->run->time.between_kernels_ns[part];

	return is_incomplete(seen) || !lost_ns ? 0 : share_of_working(seen, lost_ns);
}

double cost_of_blocker(const struct observation *seen, enum blocker blocker)
{
	const struct figures *figures = seen->figures;

	if (!is_timed(seen) || figures->span_ns <= 0 || is_incomplete(seen))
		return 0;
	return fmin(figures->blockers.lost_overlap_ns[blocker] / (double)figures->span_ns, 1);
}

double cost_of_no_overlap(const struct observation *seen)
{
	const struct figures *figures = seen->figures;

	return (is_timed(seen) ? figures->busy : 1) * (1 - 1 / (double)figures->kernels);
}

bool matters(const struct observation *seen, double cost)
{
	const struct run_time *time = &seen->run->time;

	return cost >= COST_LEAST &&
	       cost * ratio(time->working_ns, time->total_ns) >= COST_OF_WHOLE_LEAST;
}

bool finding_claim(const struct observation *seen, struct finding *finding, double cost)
{
	finding->cost = cost;
	return matters(seen, cost);
}

const char *likely_unless(bool known)
{
	return known ? "" : "likely ";
}

struct site_text amount_of(const struct observation *seen, int64_t time_ns)
{
	struct site_text amount = {""};

	TEXT_SET(amount.text, "%s (%s of the working time)", units_time(time_ns).text,
		 units_percent(share_of_working(seen, time_ns)).text);
	return amount;
}

struct site_text at_site(const struct observation *seen, uint16_t number)
{
	const struct call_site *site = call_sites_find(seen->run->sites, number);
	struct site_text text = {""};

	if (site && *call_site_place(site).text)
		TEXT_SET(text.text, " %s %.100s", *site->file ? "at" : "from",
			 call_site_place(site).text);
	return text;
}

struct site_text describe_host_code(const struct observation *seen)
{
	const struct host_code_row *code = seen->run->by_site.code;
	struct site_text text = {""};

	if (!seen->run->by_site.code_count ||
	    !(share_of_working(seen, code->idle_ns) >= COST_LEAST / 2))
		return text;

	const struct call_site *after = call_sites_find(seen->run->sites, code->after);
	const struct call_site *before = call_sites_find(seen->run->sites, code->before);

	if (after && before)
		TEXT_SET(text.text, " It idled for %s in the host's code between %s%s and %s%s.",
			 units_time(code->idle_ns).text, after->call,
			 at_site(seen, code->after).text, before->call,
			 at_site(seen, code->before).text);
	return text;
}

struct label how_often(uint64_t count)
{
	return count == 1 ? units_label("once") : units_label("%" PRIu64 " times", count);
}

const struct call_figures *longest_call(const struct observation *seen, enum command_kind first,
					enum command_kind last, const struct call_figures *except)
{
	const struct call_list *calls = &seen->run->calls;
	const struct call_figures *longest = NULL;

	for (size_t i = 0; i < calls->count; i++) {
		const struct call_figures *call = &calls->each[i];

		if (call != except && call->kind >= first && call->kind <= last &&
		    call->between_kernels &&
		    (!longest || call->between_kernels_ns > longest->between_kernels_ns))
			longest = call;
	}
	return longest;
}

void finding_add_site(struct finding *finding, uint16_t site, uint64_t count, const char *label)
{
	if (!site || finding->site_count == FINDING_SITES_MAX)
		return;

	struct finding_site *own = &finding->sites[finding->site_count++];

	*own = (struct finding_site){site, count};
	text_clean(own->label, sizeof(own->label), label);
}

bool finding_try(const struct observation *seen, const struct finding_kind *kind, unsigned number,
		 struct finding *finding)
{
	*finding = (struct finding){kind, number, kind->cure, kind->advice};
	if (!kind->rule(seen, finding))
		return false;
	if (!finding->action && finding->advice == kind->advice)
		finding->action = kind->action;
	for (size_t i = 0; i < COUNT_OF(kind->roles); i++) {
		const struct site_use *uses = seen->run->site_uses.by_role[kind->roles[i]];

		for (int at = 0; at < SITES_PER_ROLE && uses[at].count; at++)
			finding_add_site(finding, uses[at].site, uses[at].count, "");
	}
	return true;
}
