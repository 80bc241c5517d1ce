/* Puts the steps of a plan into words, and draws the first few of each kind. */
#include "clgantt/report/try_report.h"

#include "clgantt/base/units.h"

#include <inttypes.h>
#include <string.h>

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

static void append_numbers(struct step_text *own, const struct plan_step *step)
{
	TEXT_APPEND(own->text, "buffer%s ", step->count > 1 ? "s" : "");
	for (unsigned i = 0; i < MIN(step->count, PLAN_NUMBERS); i++)
		TEXT_APPEND(own->text, "%s%u", i ? ", " : "", step->numbers[i]);
	if (step->count > PLAN_NUMBERS)
		TEXT_APPEND(own->text, " and %" PRIu64 " more", step->count - PLAN_NUMBERS);
}

static struct step_text describe_buffers(const struct plan_step *step,
					 const struct call_sites *sites)
{
	struct step_text own = {""};

	append_numbers(&own, step);
	TEXT_APPEND(own.text, " of those made%s%s", place_of(sites, step->call.site).text,
		    step->stream ? "" : ": written on several queues");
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

/* Some steps that lie next to each other. */
struct steps {
	const struct plan_step *first, *end;
};

enum likeness { SAME_QUEUE, SAME_STREAM, SAME_KIND };

/* Takes the first steps off the rest, as far as they are alike. False if none are left. */
static bool take_steps(struct steps *rest, enum likeness likeness, struct steps *taken)
{
	const struct plan_step *first = rest->first;
	const struct plan_step *end = first;

	while (end < rest->end && end->device == first->device && end->queue == first->queue &&
	       (likeness < SAME_STREAM || end->stream == first->stream) &&
	       (likeness < SAME_KIND || end->kind == first->kind))
		end++;
	*taken = (struct steps){first, end};
	rest->first = end;
	return end > first;
}

/* Of a group of steps, those that count most, in the order in which they first came. */
static bool is_shown(const struct plan_step *step, struct steps group)
{
	unsigned weightier = 0;

	for (const struct plan_step *other = group.first;
	     other < group.end && weightier < STEPS_SHOWN; other++)
		weightier +=
			other->count > step->count || (other->count == step->count && other < step);
	return weightier < STEPS_SHOWN;
}

static int draw_groups(struct area area, int y, struct steps rest, const struct call_sites *sites)
{
	static const char *const terms[STEP_KIND_COUNT] = {
		[STEP_BUFFERS] = "shared", [STEP_EVENT] = "events", [STEP_WAIT] = "waits"};

	for (struct steps group; take_steps(&rest, SAME_KIND, &group);) {
		if (!group.first->stream)
			area_text(area, 2, y, ROLE_KEY, "%s", terms[group.first->kind]);
		for (const struct plan_step *step = group.first; step < group.end; step++)
			if (is_shown(step, group))
				y = area_paragraph(area, TERM_WIDTH, y, ROLE_TEXT,
						   plan_step_describe(step, sites).text);
		if (group.end - group.first > STEPS_SHOWN)
			area_text(area, TERM_WIDTH, y++, ROLE_DIM, "and %td more",
				  group.end - group.first - STEPS_SHOWN);
	}
	return y;
}

static bool have_same_calls(struct steps a, struct steps b)
{
	for (; a.first < a.end && b.first < b.end; a.first++, b.first++)
		if (a.first->kind != b.first->kind || a.first->call.site != b.first->call.site ||
		    strcmp(a.first->call.name, b.first->call.name) != 0)
			return false;
	return a.first == a.end && b.first == b.end;
}

static int draw_likewise(struct area area, int y, struct steps stream)
{
	struct step_text own = {"likewise"};
	unsigned shown = 0;

	for (const struct plan_step *step = stream.first; step < stream.end; step++)
		if (step->kind == STEP_BUFFERS && shown++ < STEPS_SHOWN) {
			TEXT_APPEND(own.text, shown > 1 ? "; " : ", with ");
			append_numbers(&own, step);
		}
	return area_paragraph(area, TERM_WIDTH, y, ROLE_TEXT, own.text);
}

static int draw_queue(struct area area, int y, struct steps rest, const struct call_sites *sites)
{
	unsigned queue = rest.first->queue;
	struct steps before = {0};
	unsigned streams = 0;
	int title_y = y++;

	for (struct steps stream; take_steps(&rest, SAME_STREAM, &stream); before = stream) {
		if (stream.first->stream && streams++ >= STREAMS_SHOWN)
			continue;
		if (stream.first->stream)
			area_text(area, 2, y, ROLE_KEY, "queue %c", 'A' + (int)streams - 1);
		y = have_same_calls(before, stream) ? draw_likewise(area, y, stream)
						    : draw_groups(area, y, stream, sites);
	}
	area_text(area, 0, title_y, ROLE_TITLE,
		  "To get this by hand, make %u queues of queue %u%s:", streams, queue,
		  streams > STREAMS_SHOWN ? " (--json has them all)" : "");
	return y;
}

int plan_draw(struct area area, int y, const struct queue_plan *plan,
	      const struct call_sites *sites)
{
	struct steps rest = {plan->steps, plan->steps + plan->count};
	unsigned queues = 0;

	for (struct steps queue; take_steps(&rest, SAME_QUEUE, &queue);)
		if (queues++ < QUEUES_SHOWN)
			y = draw_queue(area, y + 1, queue, sites);
	if (queues > QUEUES_SHOWN)
		area_text(area, 0, y++, ROLE_DIM, "--json has the plans of all %u queues.", queues);
	return y;
}
