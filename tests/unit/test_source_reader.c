/* The reader of OpenCL C knows what it can, and never calls read-only what may not be. */
#include "clgantt/watch/layer/objects/declarations.h"

#include "../support/test.h"

#include <stdio.h>

#define K(parameters) "kernel void k(" parameters ") {}\n"
#define READER K("const global int *a")
#define WRITER K("global int *a")

/* A letter for each argument of k: read, written, no memory (-), or undeclared (?). */
static const struct row {
	const char *modes, *source, *options, *header;
} rows[] = {
	{"rrwwr", K("const global int *a, global int const *b, global int *const c, "
		    "__global volatile uint *restrict d, __constant float4 *e")},
	{"---r", K("const unsigned int n, local float *l, sampler_t s, const global int a[4]")},
	{"rrww", K("image2d_t a, __read_only image3d_t b, write_only image2d_t c, "
		   "read_write image1d_buffer_t d")},
	{"????r", K("const P a, global T *b, const global int *global *c, read_only pipe int d, "
		    "const global T *e")},
	{"rw-", K("global const struct s *a, global struct s *b, const struct s c")},
	{"r", "__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void\nk(const global int "
	      "*a __attribute__((unused))) {}"},
	{"r", "void kernel k(const global int *);"},
	{"r", "kernel_exec(1, int) void k(const global int *a) {}"},
	{"??", READER},
	{"w", "void k(const global float *a) __attribute__((overloadable));" WRITER},

	{"w", "/* " READER "*/ // " READER WRITER},
	{"w", "// \\\n" READER WRITER},
	{"w", "// \\ \r\n" READER WRITER},
	{"r", "// a comment\r" READER},
	{"r", "\xef\xbb\xbf" K("con\\\nst global int *a")},
	{"w", "constant char s[] = \"\\\" kernel void k(const global int *a); /*\";" WRITER},
	{"r", "#if 0\nit's /* no comment\n#endif\n" READER},
	{"?", "// ?\?/\n" READER},
	{"?", "?\?=define const\n" READER},
	{"?", "%:define const\n" READER},

	{"wwr",
	 "typedef global int *P; typedef global const int *C;" K("const P a, P const b, C c")},
	{"rw",
	 "typedef const int I; typedef struct { const int i; } S;" K("global I *a, global S *b")},
	{"w", "typedef int I; void f(void) { typedef const int I; }" K("global I *a")},
	{"?", "typedef int A, *B;" K("const B a")},
	{"w", "typedef write_only image2d_t I;" K("I a")},

	{"w", "#define const\n" READER},
	{"w", READER, "-Dconst="},
	{"r", "#define const\n#undef const\n" READER},
	{"r", READER "#define const\n"},
	{"w", "#define constant global\n" K("constant int *a")},
	{"w", "#define P global int *\n" K("P const a")},
	{"rw", "#define TWO *a, global int\n" K("const global int TWO *b")},
	{"rw", "#define HEAD(n, ...) kernel void n(__VA_ARGS__)\n"
	       "HEAD(k, const global int *a, global int *b) {}"},
	{"r", "#define CAT(a, b) a##b\n#define X(a, b) CAT(a, b)\n#define C con\n"
	      "kernel void X(, k)(X(C, st) global int *a) {}"},
	{"w",
	 "#define CAT(a, b) a##b\n#define con x\n#define const\n" K("CAT(con, st) global int *a")},
	{"r", "#define const const\n#define F(x) x\n#define G F\n" K("G(F(const)) global int *F")},
	{"w",
	 "#define S(x) #x\nconstant char s[] = S(kernel void k(const global int *a););" WRITER},
	{"r", K("Q(const) global T *a"), "-D Q(x)=x -DT=int -I . -cl-mad-enable"},
	{"?", READER, "-DX=\"a -Dconst=\""},
	{"?", READER, "-include other.h"},
	{"?", READER, "-cl-std=CLC++"},
	{"?", "#pragma pop_macro(\"const\")\n" READER},

	{"r", "#if N * 2 + 1 == 7 && !defined(M)\n" READER "#else\n" WRITER "#endif", "-DN=3"},
	{"w", "#ifdef M\n" READER "#elif 1\n" WRITER "#else\n" READER "#endif", "-DM -UM"},
	{"w", "#if 0\n#if 1\n#else\n#endif\n" READER "#else\n" WRITER "#endif"},
	{"?", "#ifdef cl_khr_fp64\n" WRITER "#else\n" READER "#endif"},
	{"?", "#ifdef M_PI\n#define const\n#endif\n" READER},
	{"?", "#if __OPENCL_VERSION__ >= 200\n#define const\n#endif\n" READER},
	{"?", "#if 0 - 1 < 0u\n" READER "#else\n" WRITER "#endif"},
	{"r", "#if defined(__A__) && 0\n#define const\n#endif\n" READER},
	{"r", "#ifndef __OPENCL_VERSION__\n#include <math.h>\n#endif\n" READER},
	{"r", "#ifdef __A__\n#error no\n#define const\n#endif\n" READER},
	{"r?", "#ifdef __A__\n#define T double\n#define Q const\n#else\n#define T float\n"
	       "#define Q\n#endif\n" K("const global T *a, Q global T *b")},
	{"wr", "kernel void k(\n#ifdef __A__\nglobal int *a,\n#endif\nconst global int *b) {}"},

	{"?", "#include \"other.h\"\n" READER},
	{"w", "#include \"h\"\n" READER, NULL, "#define const"},
	{"r", "#include <h>\n#undef const\n#include <h>\n" READER, NULL,
	 "#pragma once\n#define const"},
	{"?", "#include <h>\n" READER, NULL, "#include <h>"},
};

static struct declaration read_argument(const struct row *row, size_t count, size_t index)
{
	const char *header = row->header ? row->header : "";
	struct source_file files[] = {{"", row->source, strlen(row->source)},
				      {"h", header, strlen(header)}};
	struct declarations found = source_read(files, COUNT_OF(files), row->options);
	struct declaration declared =
		declarations_find(&found, declarations_key("k", count, index));

	declarations_forget(&found);
	return declared;
}

static void assert_modes(const struct row *row)
{
	for (size_t i = 0; row->modes[i]; i++) {
		struct declaration declared = read_argument(row, strlen(row->modes), i);
		int letter = declared.is_memory ? "rww?"[declared.mode] : '-';

		if (letter != row->modes[i])
			fail_msg("argument %zu is %c, not %c, in: %.300s", i, letter, row->modes[i],
				 row->source);
	}
}

static void each_source_gives_its_modes(void **state)
{
	for (size_t i = 0; i < COUNT_OF(rows); i++)
		assert_modes(&rows[i]);
}

static void an_element_has_a_size_if_all_passes_agree(void **state)
{
	static const struct row row = {
		.source =
			"typedef float3 V;\n#ifdef __A__\ntypedef double R;\n#else\ntypedef float "
			"R;\n#endif\n" K("global V *a, global unsigned long int *b, global R *c")};

	assert_int_equal(read_argument(&row, 3, 0).element_bytes, 16);
	assert_int_equal(read_argument(&row, 3, 1).element_bytes, 8);
	assert_int_equal(read_argument(&row, 3, 2).element_bytes, 0);
}

/* Each line doubles the tokens, or the passes. */
static void a_source_past_the_limits_is_unknown(void **state)
{
	for (int lines = 4; lines <= 64; lines += 60) {
		char tokens[4096] = "#define M0 ;\n";
		char passes[4096] = "";

		for (int i = 0; i < lines; i++) {
			TEXT_APPEND(tokens, "#define M%d M%d M%d\n", i + 1, i, i);
			TEXT_APPEND(passes, "#ifdef __%d\n#define M%d\n#endif\n", i, i);
		}
		TEXT_APPEND(tokens, "M%d " READER, lines);
		TEXT_APPEND(passes, "%s", READER);
		assert_modes(&(struct row){lines == 4 ? "r" : "?", tokens});
		assert_modes(&(struct row){lines == 4 ? "r" : "?", passes});
	}
}

#define BODY(code)                                                                                 \
	"typedef struct { int a; } S; kernel void k(global int *a, global S *b, const global int " \
	"*c) {" code "}\n"

static void only_an_assignment_makes_a_write_sure(void **state)
{
	static const char *const sure[] = {BODY("a[c[0]] = 1;"),
					   BODY("if (*c) a[1] += 2;"),
					   BODY("a[0] <<= 1;"),
					   BODY("*a = 1;"),
					   BODY("*(a + 1) = 1;"),
					   BODY("*a++ = 1;"),
					   BODY("a[0]++;"),
					   BODY("--a[0];"),
					   BODY("a += 4; a[0] = 1;"),
					   BODY("atomic_add(&a[3], 1);"),
					   BODY("atom_inc(a);"),
					   BODY("vstore4(vload4(0, c), 0, a + 4);"),
					   "#define SET(x) x[0] = 1;\n" BODY("SET(a)")};
	static const char *const unsure[] = {BODY(""),
					     BODY("int x = a[0];"),
					     BODY("if (a[0] == 1 || a[1] <= 2) return;"),
					     BODY("a += 4; a++;"),
					     BODY("int x = *a++;"),
					     BODY("b[a[0]].a = 1;"),
					     BODY("b->a = a[0] + +1;"),
					     BODY("{ int a[2] = {0}; a[1] = 1; }"),
					     BODY("{ global int *a = &b->a; a[0] = 1; }"),
					     BODY("a = &b->a; *a = 1;"),
					     BODY("atomic_add(&b->a, a[0]);"),
					     BODY("atomic_load(a);"),
					     BODY("vstore4(vload4(0, a), 0, &b->a);"),
					     BODY("int x; x = 2 * a[0];"),
					     "void f(global int *a) { *a = 1; }" BODY(""),
					     BODY("\n#ifdef __A__\n*a = 1;\n#endif\n")};

	for (size_t i = 0; i < COUNT_OF(sure) + COUNT_OF(unsure); i++) {
		bool is_sure = i < COUNT_OF(sure);
		struct row row = {.source = is_sure ? sure[i] : unsure[i - COUNT_OF(sure)]};

		if (read_argument(&row, 3, 0).mode != (is_sure ? ACCESS_WRITE : ACCESS_MAY_WRITE))
			fail_msg("the wrong mode in: %s", row.source);
	}
}

enum {
	USES = EFFECT_USES_VARIABLES,
	ASSIGNS = USES | EFFECT_ASSIGNS_VARIABLES,
	LOADS = EFFECT_LOADS_POINTERS
};

static const struct {
	unsigned effects;
	const char *source;
} effect_rows[] = {
	{0, BODY("a[0] = c[0] * 2;")},
	{EFFECT_PRINTS, BODY("printf(\"%d\", *c);")},
	{EFFECT_PRINTS,
	 "void f(void); void g(void) { f(); }" BODY("g();") "void f(void) { printf(\"\"); }"},
	{EFFECT_PRINTS,
	 "_Pragma(\"x\") void error(void) __attribute__((x)) { printf(\"\"); }" BODY("error();")},
	{EFFECT_PRINTS, BODY("\n#ifdef __A__\nprintf(\"\");\n#endif\n")},
	{0, "kernel void other(void) { printf(\"\"); }" BODY("")},
	{EFFECT_ENQUEUES,
	 BODY("enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ *a = 1; });")},
	{EFFECT_CALLS_OUT, "void f(void);" BODY("f();")},

	{USES, "global int x;" BODY("*a = x;")},
	{ASSIGNS, "int w = 1, line[4];" BODY("line[0] = 1;")},
	{ASSIGNS, "static struct t { int i; } x; void f(void) { x.i++; }" BODY("f();")},
	{USES, "global int x __attribute__((aligned(8)));" BODY("atomic_inc(&x);")},
	{USES, BODY("static global int calls; calls++;")},
	{USES | LOADS, "global int x; global int *const p = &x;" BODY("*p = 1;")},
	{ASSIGNS | LOADS, "constant char *text;" BODY("text = 0;")},
	{USES | LOADS, "global int (*rows)[4];" BODY("*a = rows[0][0];")},
	{0, "global int x, a;" BODY("*a = 1;")},
	{0, "constant int x[] = {1 * 2}, y = 2 * 3; const sampler_t s = 0; enum e { E }; struct t;"
	    "typedef constant float C; C z = 1;" BODY(
		    "static constant int n = 1; *a = x[0] + y + z + s + E;")},

	{LOADS, "struct n { global struct n *next; };" BODY("struct n first;")},
	{LOADS, "typedef global int *P; typedef union { P p; long l; } U;" BODY("U u;")},
	{LOADS, BODY("global int *global *p;")},
	{LOADS | EFFECT_DROPS_CONST, BODY("*(global int *)a[0] = 1;")},
	{LOADS, BODY("long n = *a; *a = *(const global int *)n;")},
	{0, "struct n { global int *p; };" BODY("")},
	{0, BODY("*(global float4 *)((global char *)a + 4) = *(const global float4 *)&c[4];")},
	{0, BODY("local int l[4]; int v; *(local float *)l = *(float *)&v;")},
	{EFFECT_DROPS_CONST, BODY("*(global int *)(c + 1) = 1;")},
	{EFFECT_DROPS_CONST,
	 "typedef global int *P; void f(const global int *p) { *(P)p = 1; }" BODY("f(c);")},
	{EFFECT_DROPS_CONST, BODY("global int *p = c; *p = 1;")},
	{EFFECT_DROPS_CONST, BODY("a = &c[1]; *a = 1;")},
	{EFFECT_DROPS_CONST, BODY("global int *p; p = a[0] * 2 + (c + 1);")},
	{EFFECT_DROPS_CONST, BODY("const global int *p = c; global int *q = p;")},
	{EFFECT_DROPS_CONST,
	 "void f(int, global int *);" BODY(
		 "f(min(1, 2), c + 1);") "void f(int n, global int *p) { *p = n; }"},
	{0, "void f(const global int *p, global int *q, int n) { *q = p[n]; }" BODY(
		    "f(c + 1, a, *c); f(&c[1], a, c[0]);")},
	{0, BODY("const global int *restrict p = c + 1; const global int *q; q = p; c = c + 1; c "
		 "+= 2; int n = *(q + 1) & p[0]; *a = vload2(n, c).x;")},
	{EFFECT_UNREAD, "#include \"other.h\"\n" BODY("")},
};

static struct declarations read_text(const char *source)
{
	return source_read(&(struct source_file){"", source, strlen(source)}, 1, NULL);
}

static void a_kernel_has_the_effects_of_all_that_it_names(void **state)
{
	for (size_t i = 0; i < COUNT_OF(effect_rows); i++) {
		struct declarations found = read_text(effect_rows[i].source);
		unsigned effects = declarations_effects(&found, "k", 3);

		declarations_forget(&found);
		if (effects != effect_rows[i].effects)
			fail_msg("the effects are %u, not %u, in: %s", effects,
				 effect_rows[i].effects, effect_rows[i].source);
	}
}

static void a_call_into_linked_code_has_its_effects(void **state)
{
	struct declarations linked =
		read_text("void f(void);" BODY("f();") "kernel void j(void) {}");
	struct declarations library = read_text("void f(void) { printf(\"\"); }");

	declarations_merge(&linked, &library);
	assert_true(declarations_effects(&linked, "k", 3) & EFFECT_PRINTS);
	assert_int_equal(declarations_effects(&linked, "j", 0), 0);
	declarations_forget(&linked);
	declarations_forget(&library);
}

TEST_MAIN(TEST(each_source_gives_its_modes), TEST(only_an_assignment_makes_a_write_sure),
	  TEST(a_kernel_has_the_effects_of_all_that_it_names),
	  TEST(a_call_into_linked_code_has_its_effects),
	  TEST(an_element_has_a_size_if_all_passes_agree),
	  TEST(a_source_past_the_limits_is_unknown))
