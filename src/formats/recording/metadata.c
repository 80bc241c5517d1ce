/* Writes and reads a recording's `# key=value` lines, from one table. */
#include "clgantt/formats/recording/metadata.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum field_type { FIELD_TEXT, FIELD_FLAG, FIELD_UNSIGNED, FIELD_COUNT, FIELD_REAL, FIELD_FAULT };

struct field {
	const char *key;
	enum field_type type;
	size_t offset, size;
};

#define FIELD(key, type, whole, member)                                                            \
	{                                                                                          \
		key, type, offsetof(struct whole, member), sizeof(((struct whole *)NULL)->member)  \
	}

static const struct field segment_fields[] = {
	FIELD("device", FIELD_TEXT, segment, device.name),
	FIELD("device_id", FIELD_TEXT, segment, device.id),
	FIELD("platform", FIELD_TEXT, segment, device.platform),
	FIELD("vendor", FIELD_TEXT, segment, device.vendor),
	FIELD("driver", FIELD_TEXT, segment, device.driver),
	FIELD("compute_units", FIELD_UNSIGNED, segment, device.compute_units),
	FIELD("cpu", FIELD_FLAG, segment, device.cpu),
	FIELD("shares_host_memory", FIELD_FLAG, segment, device.shares_host_memory),
	FIELD("refuses_out_of_order", FIELD_FLAG, segment, device.refuses_out_of_order),
	FIELD("witness", FIELD_TEXT, segment, witness),
	FIELD("unchecked", FIELD_TEXT, segment, unchecked),
	FIELD("work_share", FIELD_REAL, segment, work_share),
	FIELD("stamp_fault", FIELD_FAULT, segment, stamp_fault),
	FIELD("stamp_rate", FIELD_REAL, segment, stamp_rate),
	{NULL},
};

static const struct field health_fields[] = {
	FIELD("dropped", FIELD_COUNT, health, dropped),
	FIELD("late", FIELD_COUNT, health, late),
	FIELD("checked", FIELD_COUNT, health, checked),
	FIELD("mismatches", FIELD_COUNT, health, mismatches),
	FIELD("mismatch", FIELD_TEXT, health, mismatch),
	FIELD("other_load", FIELD_REAL, health, other_load),
	FIELD("watching_host_ns", FIELD_COUNT, health, watching_host_ns),
	FIELD("watching_device_ns", FIELD_COUNT, health, watching_device_ns),
	FIELD("control_speedup", FIELD_REAL, health, control_speedup),
	{NULL},
};

static const char *const fault_names[] = {"none",     "missing",    "constant",
					  "reversed", "wrong-rate", NULL};

/* In the order of the bits of enum record_flag. */
static const char *const record_names[] = {"wait-lists", "waits", "setup", "accesses", NULL};

void metadata_escape(const char *text, const char *also, FILE *stream)
{
	for (; *text; text++)
		if (iscntrl((unsigned char)*text) || strchr("%,;\"", *text) || strchr(also, *text))
			fprintf(stream, "%%%02X", (unsigned char)*text);
		else
			fputc(*text, stream);
}

char *metadata_unescape(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++) {
		bool escape = from[0] == '%' && isxdigit((unsigned char)from[1]) &&
			      isxdigit((unsigned char)from[2]);

		*to++ = (char)(escape ? strtol((const char[]){from[1], from[2], '\0'}, NULL, 16)
				      : *from);
		from += escape ? 2 : 0;
	}
	*to = '\0';
	return text;
}

static void write_fields(const struct field *fields, const void *whole, const void *before,
			 FILE *stream)
{
	for (const struct field *field = fields; field->key; field++) {
		const void *value = (const char *)whole + field->offset;

		if (memcmp(value, (const char *)before + field->offset, field->size) == 0)
			continue;
		fprintf(stream, "# %s=", field->key);
		if (field->type == FIELD_TEXT)
			metadata_escape(value, "", stream);
		else if (field->type == FIELD_FLAG)
			fputs(switch_names[*(const bool *)value], stream);
		else if (field->type == FIELD_UNSIGNED)
			fprintf(stream, "%u", *(const unsigned *)value);
		else if (field->type == FIELD_COUNT)
			fprintf(stream, "%" PRIu64, *(const uint64_t *)value);
		else if (field->type == FIELD_REAL)
			fprintf(stream, "%.9g",
				isfinite(*(const double *)value) ? *(const double *)value : 0);
		else
			fputs(fault_names[*(const enum stamp_fault *)value], stream);
		fputc('\n', stream);
	}
}

static void write_settings(const struct settings *settings, FILE *stream)
{
	const char *before = "# settings=";
	char value[PATH_SIZE];

	for (enum option_id id = 0; id < OPTION_COUNT; id++) {
		if (option_specs[id].look)
			continue;
		settings_format(settings, id, value, sizeof(value));
		fprintf(stream, "%s%s=", before, option_specs[id].name);
		metadata_escape(value, " ", stream);
		before = " ";
	}
	fputc('\n', stream);
}

void metadata_write_segment(const struct segment *segment, FILE *stream)
{
	static const struct segment blank;

	write_fields(segment_fields, segment, &blank, stream);
	fputs("# records=", stream);
	for (int bit = 0; record_names[bit]; bit++)
		if (segment->records & 1U << bit)
			fprintf(stream, "%s%s", (segment->records & ((1U << bit) - 1)) ? " " : "",
				record_names[bit]);
	fputc('\n', stream);
	if (segment->has_settings)
		write_settings(&segment->settings, stream);
	for (const struct step_facts *step = segment->steps;
	     step < segment->steps + segment->step_count; step++) {
		fprintf(stream, "# step=%" PRIu32 " %" PRIu32 " %" PRId64 " %" PRId64 " ",
			step->groups, step->local_size, step->bytes, step->solo_ns);
		metadata_escape(step->name, "", stream);
		fputc('\n', stream);
	}
}

void metadata_write_health(const struct health *health, const struct health *before, FILE *stream)
{
	write_fields(health_fields, health, before, stream);
}

void metadata_write_note(const char *note, FILE *stream)
{
	fputs("# note=", stream);
	metadata_escape(note, "", stream);
	fputc('\n', stream);
}

bool metadata_read_note(const char *key, char *value)
{
	return text_same_name(key, "note") && *metadata_unescape(value);
}

static bool read_field(const struct field *field, char *text, void *value, struct error *error)
{
	int64_t number = 0;

	if (field->type == FIELD_TEXT) {
		text_clean(value, field->size, metadata_unescape(text));
		return true;
	}
	if (field->type == FIELD_REAL)
		return units_parse_real(text, value, error);
	if (field->type == FIELD_FLAG || field->type == FIELD_FAULT
		    ? !units_parse_word(text,
					field->type == FIELD_FLAG ? switch_names : fault_names,
					&number, error)
		    : !units_parse_count(text, 0,
					 field->type == FIELD_UNSIGNED ? COMPUTE_UNITS_MAX
								       : INT64_C(1) << 50,
					 &number, error))
		return false;
	if (field->type == FIELD_FLAG)
		*(bool *)value = number;
	else if (field->type == FIELD_FAULT)
		*(enum stamp_fault *)value = (enum stamp_fault)number;
	else if (field->type == FIELD_UNSIGNED)
		*(unsigned *)value = (unsigned)number;
	else
		*(uint64_t *)value = (uint64_t)number;
	return true;
}

/* Settings in someone's own words are a comment; they still begin a new segment. */
static void read_settings(const char *words, struct segment *segment)
{
	struct settings *settings = &segment->settings;
	struct error unused;

	settings_defaults(settings);
	segment->has_settings = settings_parse_words(settings, words, &unused) && settings->given;
	metadata_unescape(settings->mix);
	metadata_unescape(settings->device);
}

static bool read_step(char *text, struct segment *segment, struct error *error)
{
	int64_t numbers[4];

	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		const char *word = strsep(&text, " ");

		if (!text || !units_parse_count(word, 0, i < 2 ? UINT32_MAX : INT64_C(1) << 50,
						&numbers[i], error))
			return error_input(error, "expected groups, local size, bytes, nanoseconds "
						  "alone, and a name");
	}
	if (segment->step_count == STEPS_MAX)
		return error_past_limit(error, STEPS_MAX, "steps");

	struct step_facts *step = &segment->steps[segment->step_count++];

	*step = (struct step_facts){"", (uint32_t)numbers[0], (uint32_t)numbers[1], numbers[2],
				    numbers[3]};
	text_clean(step->name, sizeof(step->name), metadata_unescape(text));
	return true;
}

bool metadata_read(const char *key, char *value, struct segment *segment, struct health *health,
		   struct error *error)
{
	const struct field *const tables[] = {segment_fields, health_fields};
	void *const wholes[] = {segment, health};

	for (int bit = 0; text_same_name(key, "records") && record_names[bit]; bit++)
		segment->records |= strstr(value, record_names[bit]) ? 1U << bit : 0;
	if (text_same_name(key, "settings"))
		read_settings(value, segment);
	if (text_same_name(key, "step") && segment->has_settings)
		return read_step(value, segment, error) || error_within(error, "%s", key);
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		for (const struct field *field = tables[i]; field->key; field++)
			if (text_same_name(key, field->key))
				return read_field(field, value, (char *)wholes[i] + field->offset,
						  error) ||
				       error_within(error, "%s", key);
	return true;
}
