/* Writes and reads a watched program's call sites, shapes, hangs and leaks in a recording. */
#include "clgantt/formats/recording/program_lines.h"

#include "clgantt/base/units.h"
#include "clgantt/formats/recording/line_words.h"

#include <inttypes.h>
#include <string.h>

enum { SHAPE_NUMBERS = sizeof(struct launch_shape) / sizeof(int64_t) };

static const char *const root_names[] = {"user-event", "unflushed", "added-order", NULL};
static const char *const library_words[] = {"thin", "through", NULL};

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

void program_lines_write_shape(const struct launch_shapes *shapes, unsigned number, FILE *stream)
{
	int64_t numbers[SHAPE_NUMBERS];

	memcpy(numbers, launch_shapes_find(shapes, number), sizeof(numbers));
	fprintf(stream, "# shape=%u", number);
	for (int i = 0; i < SHAPE_NUMBERS; i++)
		if (numbers[i] < 0)
			fputs(" -", stream);
		else
			fprintf(stream, " %" PRId64, numbers[i]);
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
	const struct ownership *ownership = &trace->ownership;
	const struct stall *stall = &trace->stall;

	if (trace->incomplete)
		fputs("# complete=off\n", stream);
	for (const struct leak *leak = ownership->leaks;
	     leak < ownership->leaks + ownership->leak_count; leak++) {
		fprintf(stream, "# leak=%u %" PRIu64, leak->site, leak->live);
		write_word(object_names[leak->kind], stream);
		fputc('\n', stream);
	}
	write_misuses(&ownership->misuses, stream);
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

bool next_site(char **rest, struct loaded_program *program, uint16_t *site, struct error *error)
{
	int64_t number = 0;
	bool done = next_count(rest, CALL_SITES_MAX, &number, error);

	*site = done ? program_lines_site(program, (uint64_t)number) : 0;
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

static bool read_shape(char *rest, struct loaded_program *program, struct error *error)
{
	int64_t numbers[SHAPE_NUMBERS];
	struct launch_shape shape;
	int64_t number = 0;

	if (!units_parse_count(strsep(&rest, " "), 1, LAUNCH_SHAPES_MAX, &number, error))
		return false;
	for (int i = 0; i < SHAPE_NUMBERS; i++) {
		const char *word = strsep(&rest, " ");

		numbers[i] = -1;
		if (!word)
			return error_input(error, "the line ends too soon");
		if (strcmp(word, "-") != 0 &&
		    !units_parse_count(word, 0, SHAPE_NUMBER_MAX, &numbers[i], error))
			return false;
	}
	memcpy(&shape, numbers, sizeof(shape));
	program->shapes[number] = launch_shapes_add(&program->trace->shapes, &shape);
	return program->shapes[number] || program->trace->shapes.count == LAUNCH_SHAPES_MAX ||
	       error_input(error, "expected 1 to 3 dimensions, and all of their sizes");
}

static bool read_stall(char *rest, struct loaded_program *program, struct error *error)
{
	struct stall stall = {0};
	int64_t root = 0;
	int64_t skipped = 0;

	if (!next_choice(&rest, root_names, &root, error) ||
	    !next_count(&rest, LINE_COUNT_MAX, &stall.lasted_ns, error) ||
	    !next_count(&rest, LINE_COUNT_MAX, &skipped, error))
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
	program->trace->stall = stall;
	return true;
}

static bool read_leak(char *rest, struct loaded_program *program, struct error *error)
{
	uint16_t site = 0;
	int64_t live = 0;
	int64_t kind = 0;

	if (!next_site(&rest, program, &site, error) ||
	    !next_count(&rest, LINE_COUNT_MAX, &live, error) ||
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
	    !next_count(&rest, LINE_COUNT_MAX, &count, error) ||
	    !next_count(&rest, LINE_COUNT_MAX, &amount, error) ||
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

		if (!next_count(&rest, LINE_COUNT_MAX, &count, error))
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
	static const struct line_reader readers[] = {
		{"site", read_site},       {"stuck", read_stall},
		{"leak", read_leak},       {"misuse", read_misuse},
		{"uploads", read_uploads}, {"complete", read_complete},
		{"shape", read_shape},     {NULL}};

	return line_read_by_key(readers, key, value, program, error);
}
