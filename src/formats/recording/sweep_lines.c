/* Writes and reads the lines of a recording that describe a sweep. */
#include "clgantt/formats/recording/metadata.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"

#include <string.h>

void sweep_lines_write(const struct sweep *sweep, FILE *stream)
{
	for (enum option_id id = 0; id < OPTION_COUNT; id++) {
		if (!sweep->axes[id].count)
			continue;
		fprintf(stream, "# sweep=%s", option_specs[id].name);
		for (unsigned i = 0; i < sweep->axes[id].count; i++) {
			fputc(' ', stream);
			metadata_escape(sweep_axis_value(&sweep->axes[id], i), " ", stream);
		}
		fputc('\n', stream);
	}
}

void sweep_lines_write_outcome(const struct sweep_log *log, unsigned combination, FILE *stream)
{
	const struct sweep_outcome *outcome = &log->outcomes[combination];

	fprintf(stream, "# combination=%u %s %u%s", combination + 1,
		sweep_status_names[outcome->status], outcome->segment, *outcome->reason ? " " : "");
	metadata_escape(outcome->reason, "", stream);
	fputc('\n', stream);
}

/* Empty when none is left. */
static char *next_word(char **text)
{
	char *word = *text + strspn(*text, " ");

	*text = word + strcspn(word, " ");
	if (**text)
		*(*text)++ = '\0';
	return word;
}

/* OPTION_COUNT unless the text begins with a setting's name and goes on. */
static enum option_id read_option(char **text)
{
	const char *name = next_word(text);
	enum option_id id = 0;

	while (id < OPTION_COUNT &&
	       (option_specs[id].look || !text_same_name(name, option_specs[id].name)))
		id++;
	return **text ? id : OPTION_COUNT;
}

static bool read_values(char *text, enum option_id id, struct sweep *sweep, struct error *error)
{
	do {
		if (!sweep_add_value(sweep, id, metadata_unescape(next_word(&text)), error))
			return false;
	} while (*text);
	return sweep_check_size(sweep, error);
}

static bool read_outcome(char *text, const struct loaded_sweep *loaded, struct error *error)
{
	int64_t number = 0;
	int64_t status = 0;
	int64_t segment = 0;

	if (!units_parse_count(next_word(&text), 1, sweep_size(&loaded->log->sweep), &number,
			       error) ||
	    !units_parse_word(next_word(&text), sweep_status_names, &status, error) ||
	    !units_parse_count(next_word(&text), 0, SWEEP_COMBINATIONS_MAX, &segment, error))
		return false;

	struct sweep_outcome *outcome = &loaded->log->outcomes[number - 1];

	outcome->status = (enum sweep_status)status;
	outcome->segment = segment ? loaded->segments_before + (uint32_t)segment : 0;
	text_clean(outcome->reason, sizeof(outcome->reason), metadata_unescape(text));
	return true;
}

bool sweep_lines_read(const char *key, char *value, unsigned recording, uint32_t segment,
		      struct loaded_sweep *loaded, struct error *error)
{
	/* A line that names no setting is someone's comment. */
	enum option_id id = text_same_name(key, "sweep") ? read_option(&value) : OPTION_COUNT;

	if (id != OPTION_COUNT && !loaded->log)
		*loaded = (struct loaded_sweep){memory_zeroed(1, sizeof(*loaded->log)), recording,
						segment};
	if (!loaded->log || loaded->recording != recording) {
		loaded->more |= id != OPTION_COUNT;
		return true;
	}
	if (id != OPTION_COUNT)
		return read_values(value, id, &loaded->log->sweep, error) ||
		       error_within(error, "sweep: %s", option_specs[id].name);
	return !text_same_name(key, "combination") || read_outcome(value, loaded, error) ||
	       error_within(error, "combination");
}
