/* Puts the steps of a plan into words, and draws the first few of each kind. */
#include "clgantt/report/try_report.h"

#include "clgantt/base/units.h"

#include <inttypes.h>

/* The JSON has all of them. */
enum { STEPS_SHOWN = 4, QUEUES_SHOWN = 4, STREAMS_SHOWN = 8, TERM_WIDTH = 12 };

/* Such as " at solver.c:41 in step, called at main.c:9 in main"; empty if it is unknown. */
static struct site_text place_of(const struct call_sites *sites, uint16_t number)
{
	const struct call_site *site = call_sites_find(sites, number);
	struct site_text place = {""};

	if (site && *call_site_place(site).text)
		TEXT_SET(place.text, " %s %s", *site->file ? "at" : "from",
			 call_site_place(site).text);
	if (site && *site->caller)
		TEXT_APPEND(place.text, ", called at %s", site->caller);
	return place;
}

static struct step_text describe_buffers(const struct plan_step *step,
					 const struct call_sites *sites)
{
	struct step_text own = {""};

	TEXT_SET(own.text, "buffer%s ", step->count > 1 ? "s" : "");
	for (unsigned i = 0; i < MIN(step->count, PLAN_NUMBERS); i++)
		TEXT_APPEND(own.text, "%s%u", i ? ", " : "", step->numbers[i]);
	if (step->count > PLAN_NUMBERS)
		TEXT_APPEND(own.text, " and %" PRIu64 " more", step->count - PLAN_NUMBERS);
	TEXT_APPEND(own.text, " of those made%s", place_of(sites, step->call.site).text);
	if (!step->stream)
		TEXT_APPEND(own.text, ": written on several queues");
	return own;
}

struct step_text plan_step_describe(const struct plan_step *step, const struct call_sites *sites)
{
	struct step_text own = {""};

	if (step->kind == STEP_BUFFERS)
		return describe_buffers(step, sites);
	TEXT_SET(own.text, "%s%s", step->call.name, place_of(sites, step->call.site).text);
	if (step->kind == STEP_WAIT)
		TEXT_APPEND(own.text, " waits for all of these queues");
	if (step->kind == STEP_EVENT)
		TEXT_APPEND(own.text, " waits for the event of %s%s", step->after.name,
			    place_of(sites, step->after.site).text);
	if (step->kind == STEP_EVENT && *place_of(sites, step->memory_site).text)
		TEXT_APPEND(own.text, ", for memory made%s",
			    place_of(sites, step->memory_site).text);
	if (step->count > 1)
		TEXT_APPEND(own.text, " (%" PRIu64 "×)", step->count);
	return own;
}

static bool is_same_queue(const struct plan_step *a, const struct plan_step *b)
{
	return a->device == b->device && a->queue == b->queue;
}

static bool is_same_group(const struct plan_step *a, const struct plan_step *b)
{
	return is_same_queue(a, b) && a->stream == b->stream && a->kind == b->kind;
}

/* Of a group of steps, those that count most, in the order in which they first came. */
static bool is_shown(const struct plan_step *step, const struct plan_step *first,
		     const struct plan_step *end)
{
	unsigned weightier = 0;

	for (const struct plan_step *other = first; other < end && weightier < STEPS_SHOWN; other++)
		weightier +=
			other->count > step->count || (other->count == step->count && other < step);
	return weightier < STEPS_SHOWN;
}

static int draw_group(struct area area, int y, const struct plan_step *first,
		      const struct plan_step *end, const struct call_sites *sites)
{
	static const char *const terms[STEP_KIND_COUNT] = {
		[STEP_BUFFERS] = "shared", [STEP_EVENT] = "events", [STEP_WAIT] = "waits"};

	if (first->kind == STEP_COMMANDS)
		area_text(area, 2, y, ROLE_KEY, "queue %c", 'A' + (int)first->stream - 1);
	else if (!first->stream)
		area_text(area, 2, y, ROLE_KEY, "%s", terms[first->kind]);
	for (const struct plan_step *step = first; step < end; step++)
		if (is_shown(step, first, end))
			y = area_paragraph(area, TERM_WIDTH, y,
					   step->kind == STEP_BUFFERS ? ROLE_DIM : ROLE_TEXT,
					   plan_step_describe(step, sites).text);
	if (end - first > STEPS_SHOWN)
		area_text(area, TERM_WIDTH, y++, ROLE_DIM, "and %td more",
			  end - first - STEPS_SHOWN);
	return y;
}

static int draw_queue(struct area area, int y, const struct plan_step *first,
		      const struct plan_step *end, const struct call_sites *sites)
{
	unsigned streams = 0;

	for (const struct plan_step *step = first; step < end; step++)
		streams += step->kind == STEP_COMMANDS &&
			   (step == first || step[-1].stream != step->stream);
	area_text(area, 0, y++, ROLE_TITLE,
		  "To get this by hand, make %u queues of queue %u:", streams, first->queue);
	for (const struct plan_step *next = first; first < end; first = next) {
		while (next < end && is_same_group(first, next))
			next++;
		if (first->stream <= STREAMS_SHOWN)
			y = draw_group(area, y, first, next, sites);
	}
	return y;
}

int plan_draw(struct area area, int y, const struct queue_plan *plan,
	      const struct call_sites *sites)
{
	const struct plan_step *end = plan->steps + plan->count;
	unsigned queues = 0;

	for (const struct plan_step *first = plan->steps, *next = first; first < end;
	     first = next) {
		while (next < end && is_same_queue(first, next))
			next++;
		if (queues++ < QUEUES_SHOWN)
			y = draw_queue(area, y + 1, first, next, sites);
	}
	if (queues > QUEUES_SHOWN)
		area_text(area, 0, y++, ROLE_DIM, "--json has the plans of %u more queues.",
			  queues - QUEUES_SHOWN);
	return y;
}
