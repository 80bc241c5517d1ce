/* Writes and reads a watched program's call sites, state and accesses in a recording. */
#include "clgantt/formats/recording/program_lines.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/formats/recording/line_words.h"
#include "clgantt/formats/recording/metadata.h"
#include "clgantt/formats/table/columns.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const root_names[] = {"user-event", "unflushed", "added-order", NULL};
static const char *const library_words[] = {"thin", "through", NULL};

/* Blanks separate the words of a line, and a dash stands for an empty one. */
void write_word(const char *text, FILE *stream)
{
	fputs(*text ? " " : " -", stream);
	metadata_escape(text, strcmp(text, "-") == 0 ? "-" : " ", stream);
}

void write_frame(const struct frame *frame, FILE *stream)
{
	fprintf(stream, " %" PRIu32, frame->line);
	write_word(frame->function, stream);
	write_word(frame->file, stream);
	write_word(frame->module, stream);
}

void program_lines_write_site(const struct call_sites *sites, unsigned number, FILE *stream)
{
	const struct call_site *site = &sites->each[number - 1];
	const char *const words[] = {site->call, site->function, site->file, site->module,
				     site->caller};

	fprintf(stream, "# site=%u %" PRIu32, number, site->line);
	for (size_t i = 0; i < COUNT_OF(words); i++)
		write_word(words[i], stream);
	if (*site->library.module) {
		write_word(library_words[site->names_library], stream);
		write_frame(&site->library, stream);
	}
	fputc('\n', stream);
}

static void write_misuses(const struct misuses *misuses, FILE *stream)
{
	const uint64_t *uploads = misuses->uploads;

	for (const struct misuse *each = misuses->each; each < misuses->each + misuses->count;
	     each++) {
		fprintf(stream, "# misuse=%s %u %u %" PRIu64 " %" PRIu64, misuse_names[each->kind],
			each->sites[0], each->sites[1], each->count, each->amount);
		write_word(each->name, stream);
		fputc('\n', stream);
	}
	if (uploads[UPLOAD_CHECKED] | uploads[UPLOAD_SKIPPED] | uploads[UPLOAD_UNCHECKED])
		fprintf(stream, "# uploads=%" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
			uploads[UPLOAD_CHECKED], uploads[UPLOAD_SKIPPED],
			uploads[UPLOAD_UNCHECKED]);
}

void program_lines_write_state(const struct trace *trace, FILE *stream)
{
	const struct ownership *state = &trace->ownership;
	const struct stall *stall = &trace->program.stall;

	if (trace->incomplete)
		fputs("# complete=off\n", stream);
	for (const struct leak *leak = state->leaks; leak < state->leaks + state->leak_count;
	     leak++) {
		fprintf(stream, "# leak=%u %" PRIu64, leak->site, leak->live);
		write_word(object_names[leak->kind], stream);
		fputc('\n', stream);
	}
	write_misuses(&state->misuses, stream);
	if (!stall->length)
		return;
	fprintf(stream, "# stuck=%s %" PRId64 " %" PRIu64, root_names[stall->root],
		stall->lasted_ns, stall->skipped);
	for (unsigned i = 0; i < stall->length; i++) {
		fprintf(stream, " %u", stall->chain[i].site);
		write_word(stall->chain[i].name, stream);
	}
	fputc('\n', stream);
}

void program_lines_begin_recording(struct loaded_program *program)
{
	program->site_base = program->last_site;
	id_map_clear(&program->frames);
	id_map_clear(&program->stacks);
}

uint16_t program_lines_site(struct loaded_program *program, uint64_t number)
{
	if (!number || number > CALL_SITES_MAX - program->site_base)
		return 0;
	program->last_site = MAX(program->last_site, program->site_base + (unsigned)number);
	return (uint16_t)(program->site_base + number);
}

bool next_text(char **rest, char *text, size_t size, struct error *error)
{
	char *word = strsep(rest, " ");

	if (!word)
		return error_input(error, "the line ends too soon");
	text_clean(text, size, strcmp(word, "-") == 0 ? "" : metadata_unescape(word));
	return true;
}

bool next_count(char **rest, int64_t most, int64_t *count, struct error *error)
{
	char word[32];

	return next_text(rest, word, sizeof(word), error) &&
	       units_parse_count(word, 0, most, count, error);
}

bool next_choice(char **rest, const char *const *words, int64_t *index, struct error *error)
{
	char word[32];

	return next_text(rest, word, sizeof(word), error) &&
	       units_parse_word(word, words, index, error);
}

bool next_site(char **rest, struct loaded_program *program, uint16_t *site, struct error *error)
{
	int64_t number = 0;
	bool done = next_count(rest, CALL_SITES_MAX, &number, error);

	*site = done ? program_lines_site(program, (uint64_t)number) : 0;
	return done;
}

bool next_frame(char **rest, struct frame *frame, struct error *error)
{
	int64_t line = 0;
	bool done = next_count(rest, UINT32_MAX, &line, error) &&
		    next_text(rest, frame->function, sizeof(frame->function), error) &&
		    next_text(rest, frame->file, sizeof(frame->file), error) &&
		    next_text(rest, frame->module, sizeof(frame->module), error);

	frame->line = (uint32_t)line;
	return done;
}

static bool read_site(char *rest, struct loaded_program *program, struct error *error)
{
	struct call_site site = {.line = 0};
	char *const texts[] = {site.function, site.file, site.module, site.caller};
	uint16_t number = 0;
	int64_t line = 0;
	int64_t names_library = 0;

	if (!next_site(&rest, program, &number, error) ||
	    !next_count(&rest, UINT32_MAX, &line, error) ||
	    !next_text(&rest, site.call, sizeof(site.call), error))
		return false;
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (!next_text(&rest, texts[i], SITE_TEXT_SIZE, error))
			return false;
	if (rest && !(next_choice(&rest, library_words, &names_library, error) &&
		      next_frame(&rest, &site.library, error)))
		return false;
	site.names_library = names_library;
	site.line = (uint32_t)line;
	if (number)
		call_sites_put(&program->trace->sites, number, &site);
	return true;
}

static bool read_stall(char *rest, struct loaded_program *program, struct error *error)
{
	struct stall stall = {0};
	int64_t root = 0;
	int64_t skipped = 0;

	if (!next_choice(&rest, root_names, &root, error) ||
	    !next_count(&rest, INT64_C(1) << 56, &stall.lasted_ns, error) ||
	    !next_count(&rest, INT64_C(1) << 56, &skipped, error))
		return false;
	for (; rest || !stall.length; stall.length++) {
		if (stall.length == CHAIN_MAX)
			return error_input(error, "the chain is longer than the limit of %d",
					   CHAIN_MAX);

		struct stall_link *link = &stall.chain[stall.length];

		if (!next_site(&rest, program, &link->site, error) ||
		    !next_text(&rest, link->name, sizeof(link->name), error))
			return false;
	}
	stall.root = (enum stall_root)root;
	stall.skipped = (uint64_t)skipped;
	program->trace->program.stall = stall;
	return true;
}

static bool read_leak(char *rest, struct loaded_program *program, struct error *error)
{
	uint16_t site = 0;
	int64_t live = 0;
	int64_t kind = 0;

	if (!next_site(&rest, program, &site, error) ||
	    !next_count(&rest, INT64_C(1) << 56, &live, error) ||
	    !next_choice(&rest, object_names, &kind, error))
		return false;
	ownership_add_leak(&program->trace->ownership,
			   (struct leak){(enum object_kind)kind, site, (uint64_t)live});
	return true;
}

static bool read_misuse(char *rest, struct loaded_program *program, struct error *error)
{
	struct misuse misuse = {0};
	int64_t kind = 0;
	int64_t count = 0;
	int64_t amount = 0;

	if (!next_choice(&rest, misuse_names, &kind, error) ||
	    !next_site(&rest, program, &misuse.sites[0], error) ||
	    !next_site(&rest, program, &misuse.sites[1], error) ||
	    !next_count(&rest, INT64_C(1) << 56, &count, error) ||
	    !next_count(&rest, INT64_C(1) << 56, &amount, error) ||
	    !next_text(&rest, misuse.name, sizeof(misuse.name), error))
		return false;
	misuse.kind = (enum misuse_kind)kind;
	misuse.count = (uint64_t)count;
	misuse.amount = (uint64_t)amount;
	misuses_add(&program->trace->ownership.misuses, &misuse);
	return true;
}

static bool read_uploads(char *rest, struct loaded_program *program, struct error *error)
{
	for (int i = 0; i < UPLOAD_OUTCOME_COUNT; i++) {
		int64_t count = 0;

		if (!next_count(&rest, INT64_C(1) << 56, &count, error))
			return false;
		program->trace->ownership.misuses.uploads[i] += (uint64_t)count;
	}
	return true;
}

static bool read_complete(char *rest, struct loaded_program *program, struct error *error)
{
	int64_t complete = 1;
	bool done = next_choice(&rest, switch_names, &complete, error);

	program->trace->incomplete |= !complete;
	return done;
}

bool program_lines_read(const char *key, char *value, struct loaded_program *program,
			struct error *error)
{
	static const struct {
		const char *key;
		bool (*read)(char *rest, struct loaded_program *program, struct error *error);
	} lines[] = {{"site", read_site},       {"stuck", read_stall},
		     {"leak", read_leak},       {"misuse", read_misuse},
		     {"uploads", read_uploads}, {"complete", read_complete},
		     {"shape", shape_line_read}};

	for (size_t i = 0; i < COUNT_OF(lines); i++)
		if (text_same_name(key, lines[i].key))
			return lines[i].read(value, program, error) ||
			       error_within(error, "%s", lines[i].key);
	return true;
}

/* An access's numbers, in order. A simple access stops before ROWS or before INDEXED_START. */
enum {
	OBJECT,
	SITE,
	START,
	WIDTH,
	ROWS,
	ROW_PITCH,
	SLICES,
	SLICE_PITCH,
	INDEXED_START,
	INDEXED_WIDTH,
	NUMBERS
};

char *access_cell_put(char *at, struct access_list accesses)
{
	for (size_t i = 0; i < accesses.count; i++) {
		const struct access *access = &accesses.each[i];
		const uint64_t numbers[NUMBERS] = {access->object,        access->site,
						   access->start,         access->width,
						   access->rows,          access->row_pitch,
						   access->slices,        access->slice_pitch,
						   access->indexed_start, access->indexed_width};
		int count = access->indexed_width                    ? NUMBERS
			    : access->rows > 1 || access->slices > 1 ? INDEXED_START
								     : ROWS;

		at = stpcpy(stpcpy(at, i ? "+" : ""), access->is_precaution ? "?" : "");
		at = stpcpy(at, access_mode_names[access->mode]);
		if (access->argument)
			at = cell_put_number(stpcpy(at, "@"), access->argument - 1);
		at = stpcpy(stpcpy(at, ":"), memory_kind_names[access->memory]);
		for (int each = 0; each < count; each++)
			at = cell_put_number(stpcpy(at, ":"), (int64_t)numbers[each]);
	}
	return at;
}

static bool read_access(char *text, struct loaded_program *program, struct access *access,
			struct error *error)
{
	int64_t numbers[NUMBERS] = {[ROWS] = 1, [SLICES] = 1};
	int64_t mode = 0;
	int64_t memory = 0;
	int64_t argument = -1;
	int count = 0;
	bool is_precaution = *text == '?';

	text += is_precaution;

	char *index = strsep(&text, ":");

	if (!units_parse_word(strsep(&index, "@"), access_mode_names, &mode, error) ||
	    (index && !units_parse_count(index, 0, UINT8_MAX - 1, &argument, error)) ||
	    (text && !units_parse_word(strsep(&text, ":"), memory_kind_names, &memory, error)))
		return false;
	for (; text && count < NUMBERS; count++)
		if (!units_parse_count(strsep(&text, ":"), 0,
				       count == ROWS || count == SLICES ? UINT32_MAX
									: INT64_MAX - 1,
				       &numbers[count], error))
			return false;
	if (text || (count != ROWS && count != INDEXED_START && count != NUMBERS))
		return error_input(error,
				   "expected a mode, a kind of memory, and %d, %d or %d numbers",
				   ROWS, INDEXED_START, NUMBERS);
	*access = (struct access){.object = (uint64_t)numbers[OBJECT],
				  .site = program_lines_site(program, (uint64_t)numbers[SITE]),
				  .start = (uint64_t)numbers[START],
				  .width = (uint64_t)numbers[WIDTH],
				  .rows = (uint32_t)numbers[ROWS],
				  .row_pitch = (uint64_t)numbers[ROW_PITCH],
				  .slices = (uint32_t)numbers[SLICES],
				  .slice_pitch = (uint64_t)numbers[SLICE_PITCH],
				  .indexed_start = (uint64_t)numbers[INDEXED_START],
				  .indexed_width = (uint64_t)numbers[INDEXED_WIDTH],
				  .mode = (uint8_t)mode,
				  .memory = (uint8_t)memory,
				  .is_precaution = is_precaution,
				  .argument = (uint8_t)(argument + 1)};
	return access_is_sound(access) ||
	       error_input(error, "a range is empty, too large, or has rows that overlap");
}

static bool read_list(const char *cell, struct loaded_program *program, uint32_t *number,
		      struct error *error)
{
	struct access accesses[ACCESSES_MAX];
	char copy[ACCESS_CELL_SIZE];
	size_t count = 0;

	TEXT_SET(copy, "%s", cell);
	for (char *rest = copy; rest; count++) {
		if (count == ACCESSES_MAX || strlen(cell) >= sizeof(copy))
			return error_input(error, "there are more than the limit of %d",
					   ACCESSES_MAX);
		if (!read_access(strsep(&rest, "+"), program, &accesses[count], error))
			return false;
	}
	*number = access_lists_add(&program->trace->access_lists,
				   (struct access_list){count, accesses});
	return true;
}

bool access_cell_read(const char *cell, struct loaded_program *program, uint32_t *number,
		      struct error *error)
{
	if (!*cell || cell_is_missing(cell))
		return true;
	program->lists_by_cell.value_size = sizeof(*number);

	uint32_t *known =
		id_map_add(&program->lists_by_cell, id_map_hash(program->site_base, cell));

	if (!*known && !read_list(cell, program, known, error))
		return error_within(error, "%s", column_specs[COLUMN_ACCESSES].name);
	*number = *known;
	return true;
}
