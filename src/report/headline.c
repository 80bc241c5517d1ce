/* Chooses what matters most in a result, and says it. */
#include "clgantt/report/headline.h"

#include "clgantt/analysis/findings/warm_up.h"
#include "clgantt/report/finding_list.h"
#include "clgantt/report/outcome_report.h"
#include "clgantt/report/time_bar.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A second part of the time is named from this share on. */
#define NOTABLE_SHARE 0.15

struct sentence {
	char text[1024];
};

/* A part of the time bar; builds and first launches are one here. */
struct portion {
	enum time_part part;
	const char *name;
	int64_t ns;
};

struct label headline_iteration_time(const struct iterations *iterations, int64_t time_ns)
{
	return units_label("%s%s", iterations->estimated ? "~" : "", units_time(time_ns).text);
}

/* The largest, apart from one. */
static struct portion largest_portion(const struct run_time *time, enum time_part except)
{
	struct portion largest = {TIME_PART_COUNT};

	for (const struct time_label *label = time_labels; label < time_labels + TIME_LABEL_COUNT;
	     label++) {
		struct portion portion = {label->parts[1], label->name, time_label_ns(label, time)};

		if (portion.part == TIME_BUILD || portion.part == TIME_FIRST_LAUNCH)
			portion = (struct portion){TIME_BUILD, "compiling",
						   warm_up_compiling_ns(time)};
		else if (portion.part == TIME_HOST)
			portion.name = "the host's own code";
		else if (portion.part == TIME_SETUP)
			portion.name = "making and releasing OpenCL objects";
		else if (portion.part == TIME_UNFLUSHED)
			portion.name = "waiting for a flush";
		else if (portion.part == TIME_UNKNOWN)
			portion.name = "what the trace does not show";
		if (portion.part != except && portion.ns > largest.ns)
			largest = portion;
	}
	return largest;
}

static const char *weightiest_kernel(const struct result *result)
{
	return result->figures.kernel_names
		       ? history_name_of(&result->device->history, result->figures.by_kernel->name)
		       : NULL;
}

/* Such as "solver.c:41"; empty if the line is not known. */
static struct site_text line_at(const struct run_figures *run, uint16_t number)
{
	const struct call_site *site = call_sites_find(run->sites, number);
	struct site_text line = {""};

	if (site && *site->file)
		TEXT_SET(line.text, "%.80s:%" PRIu32, basename(site->file), site->line);
	return line;
}

/* Where the host's code lies that left the device idle longest; empty if that is not known. */
static struct site_text host_code_place(const struct run_figures *run)
{
	const struct host_code_row *code = run->by_site.code;
	struct site_text place = {""};

	if (run->by_site.code_count && *line_at(run, code->after).text &&
	    *line_at(run, code->before).text)
		TEXT_SET(place.text, "from %.100s to %.100s", line_at(run, code->after).text,
			 line_at(run, code->before).text);
	return place;
}

static void append_kernel(struct sentence *out, const struct result *result)
{
	/* The time is that of all the devices, and the kernels are those of one. */
	if (result->run.whole_devices.working > 1)
		return;
	if (result->figures.kernel_names == 1)
		TEXT_APPEND(out->text, " (%.60s)", weightiest_kernel(result));
	else if (result->figures.kernel_names)
		TEXT_APPEND(out->text, " (%s of that to %.60s)",
			    units_percent(result->figures.by_kernel->share).text,
			    weightiest_kernel(result));
}

/* The time bar's "host" also has the time inside enqueue calls, and that of waking from a wait. */
static bool is_host_in_calls(const struct run_figures *run)
{
	int64_t own_ns = 0;

	for (unsigned i = 0; i < run->by_site.code_count; i++)
		own_ns += run->by_site.code[i].idle_ns;
	return run->by_site.site_count && 2 * own_ns < run->time.between_kernels_ns[TIME_HOST];
}

static void append_portion(struct sentence *out, const struct result *result,
			   const struct run_time *time, struct portion portion, const char *verb)
{
	double share = ratio(portion.ns, time->total_ns);

	if (portion.part == TIME_HOST && is_host_in_calls(&result->run) &&
	    (time != &result->run.time || 2 * time->between_kernels_ns[TIME_HOST] > portion.ns))
		portion.name = "the host (mostly inside its OpenCL calls)";
	TEXT_APPEND(out->text, "%s %sto %s",
		    share < 0.001 ? "under 0.1%" : units_percent(share).text, verb, portion.name);
	if (portion.part == TIME_KERNELS)
		append_kernel(out, result);
	if (portion.part == TIME_HOST && *host_code_place(&result->run).text &&
	    2 * result->run.by_site.code->idle_ns > result->run.time.parts[TIME_HOST].ns)
		TEXT_APPEND(out->text, " (mostly %s)", host_code_place(&result->run).text);
}

static void append_division(struct sentence *out, const struct result *result,
			    const struct run_time *time)
{
	struct portion first = largest_portion(time, TIME_PART_COUNT);
	struct portion second = largest_portion(time, first.part);
	bool has_second = ratio(second.ns, time->total_ns) >= NOTABLE_SHARE;

	append_portion(out, result, time, first, "goes ");
	if (has_second) {
		TEXT_APPEND(out->text, " and ");
		append_portion(out, result, time, second, "");
	}
	if (first.part != TIME_KERNELS && !(has_second && second.part == TIME_KERNELS) &&
	    time->parts[TIME_KERNELS].ns) {
		TEXT_APPEND(out->text, "; ");
		append_portion(
			out, result, time,
			(struct portion){TIME_KERNELS, "kernels", time->parts[TIME_KERNELS].ns},
			"");
	}
	TEXT_APPEND(out->text, ".");
}

/* What took most of the time outside the loop, if that is known. */
static void append_outside(struct sentence *out, const struct run_figures *run)
{
	const struct iterations *loop = &run->iterations;
	double scale = ratio(span_length(loop->steady), loop->time.total_ns);
	int64_t outside_ns = run->time.total_ns - span_length(loop->steady);
	struct run_time outside = {0};

	if (isnan(scale))
		return;
	for (enum time_part part = 0; part < TIME_PART_COUNT; part++)
		outside.parts[part].ns = run->time.parts[part].ns -
					 llround(scale * (double)loop->time.parts[part].ns);

	struct portion largest = largest_portion(&outside, TIME_PART_COUNT);

	if (2 * largest.ns > outside_ns)
		TEXT_APPEND(out->text, ", mostly %s%s", largest.part == TIME_HOST ? "in " : "",
			    largest.name);
}

static void append_loop(struct sentence *out, const struct result *result)
{
	const struct run_figures *run = &result->run;
	const struct iterations *loop = &run->iterations;
	int64_t after_ns = run->time.total_ns - loop->warm_up_ns - span_length(loop->steady);
	bool has_warm_up = ratio(loop->warm_up_ns, run->time.total_ns) >= COST_OF_WHOLE_LEAST;
	bool has_ending = ratio(after_ns, run->time.total_ns) >= NOTABLE_SHARE;

	TEXT_APPEND(out->text, "%s loop ran %" PRIu64 " times, at %s an iteration (p99 %s)",
		    loop->of_one_thread ? "The busiest thread's" : "The", loop->count,
		    headline_iteration_time(loop, loop->lengths.p50_ns).text,
		    headline_iteration_time(loop, loop->lengths.p99_ns).text);
	if (has_warm_up)
		TEXT_APPEND(out->text, "; warm-up took %s", units_time(loop->warm_up_ns).text);
	if (has_ending)
		TEXT_APPEND(out->text, "%s what follows the loop %s%s", has_warm_up ? " and" : ";",
			    has_warm_up ? "" : "took ", units_time(after_ns).text);
	if (has_warm_up || has_ending) {
		TEXT_APPEND(out->text, " of the run's %s", units_time(run->time.total_ns).text);
		append_outside(out, run);
	}
	TEXT_APPEND(out->text, ". ");
}

static struct sentence describe_time(const struct result *result)
{
	const struct run_figures *run = &result->run;
	const struct run_time *time = warm_up_leaves_loop(run) ? &run->iterations.time : &run->time;
	struct sentence out = {""};

	if (time->total_ns <= 0)
		return out;
	if (warm_up_leaves_loop(run)) {
		append_loop(&out, result);
		TEXT_APPEND(out.text, "Of the loop's time, ");
	} else {
		TEXT_APPEND(out.text, "Of the run's %s, ", units_time(time->total_ns).text);
	}
	append_division(&out, result, time);
	if (time == &run->time && time->kernels &&
	    2 * (time->working_ns + warm_up_compiling_ns(time)) < time->total_ns)
		TEXT_APPEND(out.text,
			    " Most of the run lies before the first kernel or after the last.");
	return out;
}

/* The length up to the first of these marks that a space follows, or up to the last full stop. */
static int first_clause(const char *text, const char *marks)
{
	size_t length = strcspn(text, marks);

	while (text[length] && text[length + 1] && text[length + 1] != ' ')
		length += 1 + strcspn(text + length + 1, marks);
	return (int)length;
}

static void append_place(struct sentence *out, const struct run_figures *run,
			 const struct finding *finding)
{
	struct site_text place = line_at(run, finding->site_count ? finding->sites->site : 0);

	if (finding->kind->lost_in == 1U << TIME_HOST)
		place = host_code_place(run);
	TEXT_APPEND(out->text, " (%s%s%s).", finding->kind->id, *place.text ? ", " : "",
		    place.text);
}

static struct sentence describe_alarm(const struct run_figures *run, const struct finding *alarm)
{
	struct sentence out = {""};

	TEXT_SET(out.text, "%s", alarm->cause);
	append_place(&out, run, alarm);
	return out;
}

static struct sentence describe_cure(const struct result *result, const struct finding *cause)
{
	const struct diagnosis *diagnosis = &result->diagnosis;
	const struct saving *saving = &cause->saving;
	bool has_saving = cause->cure && saving->basis;
	const char *advice = finding_advice(cause);
	const char *assumption = saving_main_assumption(cause->cure, &diagnosis->prediction);
	struct sentence out = {""};

	if (cause->action)
		TEXT_SET(out.text, "%s", cause->action);
	else
		TEXT_SET(out.text, "%c%.*s", tolower((unsigned char)*advice),
			 first_clause(advice + 1, ".:;"), advice + 1);
	/* In the verdict's sentence, a cause follows a clause about the kernels. */
	if (!has_saving && strncmp(cause->cause, "they ", strlen("they ")) == 0)
		TEXT_APPEND(out.text, ", since kernels%s", cause->cause + strlen("they"));
	else if (!has_saving && cause->kind->lost_in != 1U << TIME_HOST)
		TEXT_APPEND(out.text, ", since %s", cause->cause);
	append_place(&out, &result->run, cause);
	if (has_saving)
		TEXT_APPEND(out.text, " That %s%s%s%s.",
			    saving_describe(saving, &diagnosis->prediction).text,
			    saving->may_be_loss && saving->payoff == PAYOFF_ALONE
				    ? ", and maybe nothing"
				    : "",
			    assumption ? ", if " : "", assumption ? assumption : "");
	return out;
}

/* The first finding of this weight that there is something to do about. */
static const struct finding *first_of(const struct diagnosis *diagnosis, enum weight weight)
{
	for (const struct finding *finding = diagnosis->findings;
	     diagnosis->count && finding < diagnosis->findings + diagnosis->count; finding++)
		if (finding->kind->weight == weight && finding_list_matters(finding))
			return finding;
	return NULL;
}

static int draw_step(struct area area, int y, enum role role, const char *label, const char *text)
{
	return area_paragraph(area, area_text(area, 0, y, role | LOOK_BOLD, "%s: ", label), y,
			      ROLE_TEXT, text);
}

/* Where kernels take most of the time and no cure saves much, the gain lies inside them. */
static bool is_kernel_first(const struct result *result, const struct finding *cause)
{
	const struct run_figures *run = &result->run;
	const struct run_time *time = warm_up_leaves_loop(run) ? &run->iterations.time : &run->time;

	return weightiest_kernel(result) && 2 * time->parts[TIME_KERNELS].ns > time->total_ns &&
	       (cause ? cause->saving.basis && cause->saving.payoff == PAYOFF_ALONE &&
				finding_worth(cause, &result->diagnosis.prediction) < COST_LEAST
		      : *result->diagnosis.all_clear != '\0');
}

static int draw_next_step(struct area area, int y, const struct result *result, bool has_alarm)
{
	const struct diagnosis *diagnosis = &result->diagnosis;
	const struct finding *cause = finding_list_first_step(diagnosis);
	const struct finding *warning = first_of(diagnosis, WEIGHT_WARNING);
	const char *all_clear = diagnosis_first_fault(diagnosis) ? "" : diagnosis->all_clear;
	const char *label = has_alarm ? "Then" : "Do first";
	struct sentence out = {""};

	if (*all_clear)
		TEXT_SET(out.text, "%.*s.", first_clause(all_clear + 1, "."), all_clear + 1);
	if (is_kernel_first(result, cause)) {
		struct sentence step = {""};

		TEXT_SET(step.text, "look inside the kernel %.60s. %s", weightiest_kernel(result),
			 out.text);
		y = draw_step(area, y, ROLE_GOOD, label, step.text);
	} else if (cause) {
		y = draw_step(area, y, ROLE_WARN, label, describe_cure(result, cause).text);
	} else if (*out.text) {
		y = area_paragraph(area, 0, y, ROLE_TEXT, out.text);
	}
	return warning && !has_alarm ? draw_step(area, y, ROLE_WARN, "Beware",
						 describe_alarm(&result->run, warning).text)
				     : y;
}

int headline_draw(struct area area, int y, const struct result *result)
{
	const struct diagnosis *diagnosis = &result->diagnosis;
	const struct finding *alarm = first_of(diagnosis, WEIGHT_ALARM);
	struct label ending = result->run.outcome ? outcome_report_ending(result->run.outcome)
						  : (struct label){""};
	struct sentence time = {""};

	/* Another tool's trace shows little of the host, so the verdict on overlap leads. */
	if (!(result->segment.records & RECORDS_SETUP)) {
		y = finding_list_draw_verdict(area, y, diagnosis);
		time = describe_time(result);
		return *time.text ? area_paragraph(area, 0, y, ROLE_TEXT, time.text) : y;
	}
	if (alarm)
		y = draw_step(area, y, ROLE_BAD, "Fix first",
			      describe_alarm(&result->run, alarm).text);
	else if (*ending.text && outcome_ended_badly(result->run.outcome))
		TEXT_SET(time.text, "The program ended with %s. ", ending.text);
	if (!result->figures.kernels)
		TEXT_APPEND(time.text, "%s. ", diagnosis->outcome);
	TEXT_APPEND(time.text, "%s", describe_time(result).text);
	if (*time.text)
		y = area_paragraph(area, 0, y, ROLE_TEXT, time.text);
	return draw_next_step(area, y, result, alarm);
}
