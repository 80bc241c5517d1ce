/* The table of headline figures, and the words for evidence and caveats. */
#include "clgantt/report/readouts.h"

#include "clgantt/analysis/thresholds.h"
#include "clgantt/base/text.h"
#include "clgantt/chart/gantt.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static struct label count_label(int count)
{
	return count < 0 ? units_label("-") : units_label("%d", count);
}

static void read_at_once(const struct figures *figures, struct readout_text *out)
{
	out->value = gantt_estimate(figures, units_real(figures->concurrency.mean));
	out->suffix = "on average";
	out->detail = units_label("peak %s", count_label(figures->concurrency.peak).text);
	TEXT_SET(out->more, "on average; %s", out->detail.text);
	if (figures->evidence != EVIDENCE_DRIVER && figures->driver_concurrency.peak > 0)
		TEXT_APPEND(out->more, "; the driver's times say %s, peak %d",
			    units_real(figures->driver_concurrency.mean).text,
			    figures->driver_concurrency.peak);
}

double readout_speedup(const struct figures *figures)
{
	return isnan(figures->speedup.value) ? figures->wall_speedup : figures->speedup.value;
}

bool readout_hides_speedup(const struct figures *figures)
{
	return figures->added.moved && figures->speedup.basis == BASIS_UPPER_BOUND &&
	       figures->speedup.value >= GAIN_LEAST;
}

static void read_speedup(const struct figures *figures, struct readout_text *out)
{
	const char *bound = figures->speedup.basis == BASIS_UPPER_BOUND ? "≤" : "";
	struct label overall = gantt_estimate(figures, units_factor(figures->wall_speedup));

	if (readout_hides_speedup(figures)) {
		out->value = units_label("unknown");
		out->detail = units_label("see clgantt try");
		out->brief = units_label("clgantt try");
		TEXT_SET(out->more, "kernels that overlap may slow each other, and no equal launch "
				    "ran alone; clgantt try measures the gain");
		return;
	}
	out->value =
		units_label("%s%s", bound,
			    gantt_estimate(figures, units_factor(readout_speedup(figures))).text);
	if (figures->evidence == EVIDENCE_WALL) {
		out->detail = units_label("by wall clock");
		TEXT_SET(out->more, "by the wall clock, against each kernel's time alone");
		return;
	}
	out->suffix = "while busy";
	out->detail = units_label("%s%s with gaps", bound, overall.text);
	out->brief = units_label("%s%s %s", bound, overall.text,
				 *bound || figures->timing.untimed ? "in all" : "overall");
	TEXT_SET(out->more, "while busy; %s%s overall, with the gaps counted", bound, overall.text);
	if (*bound)
		TEXT_APPEND(out->more, "; an upper bound: no equal launch ran alone");
}

static void read_occupancy(const struct figures *figures, struct readout_text *out)
{
	const char *basis = basis_names[figures->occupancy.basis];

	out->value = gantt_estimate(figures, units_percent(figures->occupancy.value));
	out->suffix = "of units";
	out->detail = units_label("%s", basis ? basis : "");
	if (basis)
		TEXT_SET(out->more, "of the compute units' time, %s", basis);
}

static void read_gaps(const struct figures *figures, struct readout_text *out)
{
	const struct percentiles *gaps = &figures->gaps;
	struct label busy = gantt_estimate(figures, units_percent(figures->busy));

	out->value = gaps->count || isnan(figures->busy) || figures->timing.untimed
			     ? units_time(gaps->p50_ns)
			     : units_label("none");
	out->detail = units_label("device busy %s", busy.text);
	out->brief = units_label("busy %s", busy.text);
	if (gaps->count)
		TEXT_SET(out->more, "of %" PRIu64 " %sgap%s; p99 %s, longest %s; ", gaps->count,
			 figures->timing.untimed ? "timed " : "", gaps->count == 1 ? "" : "s",
			 units_time(gaps->p99_ns).text, units_time(gaps->max_ns).text);
	TEXT_APPEND(out->more, "%s", out->detail.text);
}

static void read_latency(const struct figures *figures, struct readout_text *out)
{
	out->value = units_time(figures->to_start.p50_ns);
	out->suffix = "to start";
	if (figures->to_submit.count)
		out->detail =
			units_label("%s to submit", units_time(figures->to_submit.p50_ns).text);
	if (figures->to_start.count)
		TEXT_SET(out->more,
			 "from submit to start (p99 %s); from queued to submit %s (p99 %s)",
			 units_time(figures->to_start.p99_ns).text,
			 units_time(figures->to_submit.p50_ns).text,
			 units_time(figures->to_submit.p99_ns).text);
}

static void read_batch(const struct figures *figures, struct readout_text *out)
{
	static const char *const signs[][2] = {
		[BATCH_NO_SIGN] = {"no batching", "no sign of batching"},
		[BATCH_SHARED_END] = {"same END", "commands share an END"},
		[BATCH_CLUSTERED_SUBMIT] = {"same SUBMIT", "commands share a SUBMIT"},
	};

	out->value = count_label(figures->batch.size);
	out->says_nothing = figures->batch.size < 0 || figures->batch.method == BATCH_NO_SIGN;
	if (figures->batch.size < 0)
		return;
	out->detail = units_label("%s", signs[figures->batch.method][0]);
	TEXT_SET(out->more, "%s", signs[figures->batch.method][1]);
}

static void read_rate(const struct figures *figures, struct readout_text *out)
{
	struct label mean = gantt_estimate(figures, units_time(figures->counts.mean_ns));

	out->value = units_rate(figures->launches_per_second);
	if (figures->counts.mean_ns != NO_TIME) {
		out->detail = units_label("mean kernel %s", mean.text);
		out->brief = units_label("%s each", mean.text);
	}
	TEXT_SET(out->more, "%" PRIu64 " kernel%s of %s on average, in %s", figures->kernels,
		 figures->kernels == 1 ? "" : "s", mean.text, units_time(figures->span_ns).text);
}

const struct readout readouts[READOUT_COUNT] = {
	[READOUT_AT_ONCE] =
		{"at once",
		 {7, 15},
		 read_at_once,
		 "Concurrency: kernels running at once, on average while any is, and at the peak."},
	[READOUT_SPEEDUP] = {"speed-up",
			     {13, 16},
			     read_speedup,
			     "The time that the kernels take one by one, over the time that the "
			     "device was busy with them. Overall, the gaps count too."},
	[READOUT_OCCUPANCY] =
		{"occupancy",
		 {9, 13},
		 read_occupancy,
		 "The share of compute-unit time that had a work-group: measured by the kernels "
		 "themselves, or estimated from their sizes. Not a vendor's warp occupancy."},
	[READOUT_GAPS] = {"median gap",
			  {10, 16},
			  read_gaps,
			  "The median time with no kernel running, and the share of time with "
			  "one. Each lane has its own."},
	[READOUT_LATENCY] =
		{"median latency",
		 {16, 16},
		 read_latency,
		 "The median time from SUBMIT to START, and that from QUEUED to SUBMIT."},
	[READOUT_BATCH] =
		{"batch size",
		 {11, 11},
		 read_batch,
		 "The commands that the driver handles as one, and the sign that shows it."},
	[READOUT_RATE] = {"launches",
			  {11, 18},
			  read_rate,
			  "Kernels finished per second, and their mean length."},
};

struct readout_text readout_read(enum readout_id id, const struct figures *figures)
{
	struct readout_text out = {0};

	readouts[id].read(figures, &out);
	if (strcmp(out.value.text, "-") == 0 && !figures->kernels)
		out = (struct readout_text){out.value, .says_nothing = out.says_nothing};
	if (strcmp(out.value.text, "-") == 0)
		out.suffix = NULL;
	return out;
}

static const struct {
	const char *name, *meaning;
} kinds_of_evidence[] = {
	[EVIDENCE_NONE] = {"no usable times", ""},
	[EVIDENCE_WALL] = {"wall clock", "Only when the host saw each command complete."},
	[EVIDENCE_DRIVER] =
		{"driver's times",
		 "START and END of each event, which can show overlap that is not there."},
	[EVIDENCE_DEVICE] =
		{"device clock",
		 "The witness: each work-group reads the device's clock as it begins and ends."},
};

const char *readout_evidence(enum evidence evidence)
{
	return kinds_of_evidence[evidence].name;
}

struct label readout_basis(const struct figures *figures)
{
	return figures->timing.untimed
		       ? units_label("~estimates, %s timed",
				     units_percent(figures_timed_share(figures)).text)
		       : units_label("%s", readout_evidence(figures->evidence));
}

void readout_timing(const struct figures *figures, char *text, size_t size)
{
	*text = '\0';
	if (figures->timing.untimed)
		text_format(text, size,
			    "%" PRIu64 " of %" PRIu64
			    " commands were timed, to keep the program's pace. Counts are exact; "
			    "the time bar and the figures with ~ are estimates. --timing all times "
			    "every one",
			    figures->timing.timed, figures->timing.work);
}

const char *readout_evidence_meaning(enum evidence evidence)
{
	return kinds_of_evidence[evidence].meaning;
}

const char *readout_blocker(enum blocker blocker)
{
	static const char *const names[BLOCKER_COUNT] = {[BLOCKER_UNKNOWN] = "something unknown",
							 [BLOCKER_QUEUE] = "the queue",
							 [BLOCKER_EVENT] = "an event",
							 [BLOCKER_BARRIER] = "a barrier",
							 [BLOCKER_USER_EVENT] = "a user event",
							 [BLOCKER_FLUSH] = "a flush",
							 [BLOCKER_HOST_WAIT] = "a wait on the host",
							 [BLOCKER_HOST] = "the host",
							 [BLOCKER_DEVICE] = "room on the device",
							 [BLOCKER_DRIVER] = "the driver"};

	return names[blocker];
}

void readout_race_check(const struct hazard_figures *hazards, char *text, size_t size)
{
	const struct race_figures *races = &hazards->races;

	*text = '\0';
	if (!races->checked && !races->unchecked)
		return;
	text_format(text, size, "%" PRIu64 " of %" PRIu64 " kernels and transfers checked",
		    races->checked, races->checked + races->unchecked);
	if (races->unchecked)
		text_append(text, size,
			    "; the memory or the order of the others is not known in full");
	if (races->forgotten)
		text_append(
			text, size,
			"; %" PRIu64
			" were forgotten some %d calls later, before the host had waited for them",
			races->forgotten, WINDOW_RECORDS);
	if (races->suppressed)
		text_append(text, size, "; %" PRIu64 " races suppressed", races->suppressed);
}

enum role readout_verdict_role(const struct diagnosis *diagnosis)
{
	if (diagnosis_with_flag(diagnosis, IS_URGENT))
		return ROLE_BAD;
	return diagnosis->verdict == VERDICT_CONCURRENT ? ROLE_GOOD : ROLE_WARN;
}

enum role readout_finding_role(const struct finding_kind *kind)
{
	static const enum role roles[] = {[WEIGHT_NOTE] = ROLE_METER,
					  [WEIGHT_WARNING] = ROLE_WARN,
					  [WEIGHT_CAUSE] = ROLE_WARN,
					  [WEIGHT_ALARM] = ROLE_BAD};

	return roles[kind->weight];
}

struct label readout_shape(const struct segment *segment)
{
	const struct step_facts *shape = NULL;

	for (const struct step_facts *step = segment->steps;
	     step < segment->steps + segment->step_count; step++) {
		if (!step->groups)
			continue;
		if (shape &&
		    (shape->groups != step->groups || shape->local_size != step->local_size))
			return units_label("per step");
		shape = step;
	}
	return shape ? units_label("%" PRIu32 "×%" PRIu32, shape->groups, shape->local_size)
		     : units_label("-");
}

void readout_counts(const struct figures *figures, char *text, size_t size)
{
	text_format(text, size, "commands %" PRIu64 "  kernels %" PRIu64 "  queues %u  span %s",
		    figures->commands, figures->kernels, figures->queues,
		    units_time(figures->span_ns).text);
}

/* A larger share would be printed as 100%. */
bool readout_is_shortened(const struct segment *segment)
{
	return segment->work_share > 0 && segment->work_share < 0.995;
}

void readout_caveats(const struct segment *segment, uint64_t dropped, uint64_t invalid, char *text,
		     size_t size)
{
	*text = '\0';
	if (readout_is_shortened(segment))
		text_list(text, size,
			  units_label("groups shortened to %s",
				      units_percent(segment->work_share).text)
				  .text);
	if (dropped)
		text_list(text, size, units_label("%" PRIu64 " dropped", dropped).text);
	if (invalid)
		text_list(text, size, units_label("%" PRIu64 " with bad times", invalid).text);
}

struct label readout_device(const struct device_trace *device, const struct device_facts *facts)
{
	return *facts->id ? units_label("device %s", facts->id)
			  : units_label("device %u", device->index + 1);
}

struct label readout_device_share(const struct device_shares *shares, int64_t time_ns)
{
	double share = device_shares_of_span(shares, time_ns);

	return units_label("%s%s", shares->estimated && !isnan(share) ? "~" : "",
			   units_percent(share).text);
}
