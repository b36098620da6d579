// SPDX-License-Identifier: GPL-2.0
/* What D's lexer and parser say about errors. */
#include "tool_d_rows.h"

static const struct row bad_scripts[] = {
	/* The lexer */
	{ "BEGIN { /* no end }", "1:9: error: this comment never ends",
	  "end it with */" },
	{ IN("x = 18446744073709551616;"),
	  "1:13: error: 18446744073709551616 does not fit in 64 bits",
	  "the largest is 0xffffffffffffffff" },
	{ IN("x = 1.5;"),
	  "1:13: error: floating-point numbers are not supported",
	  "scale the values, and use integers" },
	{ IN("x = 1e3;"),
	  "1:13: error: floating-point numbers are not supported",
	  "scale the values, and use integers" },
	{ IN("x = 09;"), "1:13: error: '09' is not a number",
	  "a number that starts with 0 is octal" },
	{ IN("x = 12ab;"), "1:13: error: '12ab' is not a number",
	  "only U, L and LL may follow the digits" },
	{ IN("x = 1UU;"), "1:13: error: '1UU' is not a number",
	  "only U, L and LL may follow the digits" },
	{ IN("x = \"abc;"), "1:13: error: this string never ends",
	  "close it on the same line; write \\n for a line break" },
	{ IN("x = '';"), "1:13: error: single quotes hold 1 to 8 characters",
	  "a string takes double quotes: \"\"" },
	{ IN("x = $2;"),
	  "1:13: error: $2 is 'a b', which is neither a number nor a name",
	  "write $$2 to take it as a string" },
	{ "BEGIN { x = 1; # why\n}", "1:16: error: a '#' must start its line",
	  "comments are /* like this */" },
	{ IN("x = \001;"), "1:13: error: the byte 0x01 has no meaning here",
	  NULL },
	/* Macro variables */
	{ IN("x = $3;"), "1:13: error: there is no argument 3",
	  "give it after the program; with '#pragma D option defaultargs' a missing one is 0 or \"\"" },
	{ IN("x = $taget;"), "1:13: error: there is no macro variable $taget",
	  "did you mean '$target'?" },
	{ IN("x = $nothing;"),
	  "1:13: error: there is no macro variable $nothing",
	  "a variable has no '$'; arguments are $1, $2, ..." },
	{ IN("x = $target;"), "1:13: error: there is no target process",
	  "give -c COMMAND or -p PID" },
	/* Directives */
	{ "#pragma D option\nBEGIN {}",
	  "1:1: error: this pragma takes one option",
	  "write '#pragma D option NAME' or '#pragma D option NAME=VALUE', without spaces around the '='" },
	{ "#pragma D option bufsize = 1m\nBEGIN {}",
	  "1:1: error: this pragma takes one option",
	  "write '#pragma D option NAME' or '#pragma D option NAME=VALUE', without spaces around the '='" },
	{ "#pragma D option quite\nBEGIN {}",
	  "1:1: error: there is no option 'quite'", "did you mean 'quiet'?" },
	{ "#pragma D error too old\nBEGIN {}", "1:1: error: #error: too old",
	  NULL },
	{ "#pragma D quiet\nBEGIN {}", "1:1: error: there is no pragma 'quiet'",
	  "options are set by '#pragma D option NAME'" },
	{ "#pragma option quiet\nBEGIN {}",
	  "1:1: error: this pragma needs a capital D",
	  "write '#pragma D option NAME'" },
	{ "#pragma d option quiet\nBEGIN {}",
	  "1:1: error: this pragma needs a capital D",
	  "write '#pragma D option NAME'" },
	{ "#define N 1\nBEGIN {}", "1:1: error: #define needs the preprocessor",
	  "give -C" },
	{ "\n#!/usr/sbin/dtrace -s\nBEGIN {}",
	  "2:1: error: '#!' must start the file",
	  "take out what comes before it" },
	{ "# a comment\nBEGIN {}", "1:1: error: there is no directive #a",
	  "comments are /* like this */" },
	/* Clauses */
	{ "int x;", "sonde: error: the program has no clauses",
	  "a minimal one is: BEGIN { exit(0); }" },
	{ "{ exit(0); }", "1:1: error: expected a probe description before '{'",
	  "a clause is: provider:module:function:name /predicate/ { actions }" },
	{ "BEGIN, { }", "1:8: error: expected a probe description before '{'",
	  "a clause is: provider:module:function:name /predicate/ { actions }" },
	{ "a:b:c:d:e { }",
	  "1:1: error: this description has 5 parts, and may have 4",
	  "its parts are provider:module:function:name" },
	{ "BEGIN /1 2/ { }",
	  "1:10: error: expected the '/' that ends the predicate before '2'",
	  NULL },
	{ "BEGIN /1/ ;", "1:11: error: expected '{' before ';'",
	  "only the last clause may lack braces; a ',' joins descriptions" },
	{ "BEGIN dtrace:::END { }",
	  "1:7: error: expected '/' or '{' before 'dtrace'",
	  "only the last clause may lack braces; a ',' joins descriptions" },
	{ "END trace(1);", "1:5: error: expected '/' or '{' before 'trace'",
	  "only the last clause may lack braces; a ',' joins descriptions" },
	{ "BEGIN { exit(0);",
	  "1:16: error: expected '}', but the program ends here", NULL },
	/* Statements */
	{ IN("x = 1 y = 2"), "1:15: error: expected ';' before 'y'", NULL },
	{ IN("if 1 { }"), "1:12: error: expected '(' before '1'", NULL },
	{ IN("while (1) { }"), "1:9: error: D has no 'while'",
	  "it has 'if', '?:' and predicates; 'sonde stap' has loops" },
	{ IN("return;"), "1:9: error: D has no 'return'",
	  "it has 'if', '?:' and predicates; 'sonde stap' has loops" },
	{ IN("else { }"),
	  "1:9: error: 'else' is a keyword, and is not allowed here",
	  "if it is meant as a name, choose another" },
	{ IN("int x;"),
	  "1:9: error: 'int' is a keyword, and is not allowed here",
	  "declarations go outside the clauses" },
	{ IN("counter = 1;"),
	  "1:9: error: 'counter' is a keyword, and is not allowed here",
	  "if it is meant as a name, choose another" },
	{ IN("import = 1;"),
	  "1:9: error: 'import' is a keyword, and is not allowed here",
	  "if it is meant as a name, choose another" },
	/* Expressions */
	{ IN("x = ;"), "1:13: error: expected a value before ';'", NULL },
	{ IN("x = (1;"), "1:15: error: expected ')' before ';'", NULL },
	{ IN("x = 1 ? 2;"), "1:18: error: expected ':' before ';'", NULL },
	{ IN("trace(1 2);"), "1:17: error: expected ',' or ')' before '2'",
	  NULL },
	{ IN("x[] = 1;"), "1:11: error: expected a key before ']'",
	  "leave the brackets out" },
	{ IN("@[] = count();"), "1:11: error: expected a key before ']'",
	  "leave the brackets out" },
	{ IN("self.x = 1;"), "1:13: error: expected '->' before '.'",
	  "write self->NAME" },
	{ IN("this->1 = 1;"),
	  "1:15: error: expected a variable's name before '1'", NULL },
	{ IN("self->int = 1;"),
	  "1:15: error: expected a variable's name before 'int'",
	  "a keyword cannot be a name" },
	{ IN("x = curthread->;"),
	  "1:24: error: expected a member's name before ';'", NULL },
	{ IN("x = ``main;"),
	  "1:14: error: the symbols of processes are not supported",
	  "take the address in a pid probe, and read it with copyin()" },
	{ IN("x = `1;"),
	  "1:14: error: expected a kernel symbol's name before '1'", NULL },
	{ IN("x = offsetof(struct job, 1);"),
	  "1:34: error: expected a member's name before '1'", NULL },
	{ IN("x = sizeof(int x);"),
	  "1:24: error: expected only a type here, without a name", NULL },
	/* Declarations */
	{ "provider mine { probe go(); };",
	  "1:1: error: a script cannot declare a provider",
	  "build a program's own probes with <sys/sdt.h>; they need no declaration here" },
	{ "translator struct job < int > { };",
	  "1:29: error: expected a name for the input before '>'", NULL },
	{ "translator struct job < int n > { 1 };",
	  "1:35: error: expected a member's name before '1'", NULL },
	{ "int *;", "1:6: error: expected a name before ';'", NULL },
	{ "int f(int x) { return x; }",
	  "1:5: error: D has no functions of its own",
	  "an inline can have parameters: inline int twice[int x] = 2 * x;" },
	{ "int x = 1;", "1:7: error: expected ';' before '='",
	  "give a variable its first value in a BEGIN clause, or make it an inline" },
	{ "size_t x = 1;", "1:10: error: expected ';' before '='",
	  "give a variable its first value in a BEGIN clause, or make it an inline" },
	{ "static int x;", "1:1: error: D has no 'static' variables",
	  "a variable is global, 'self' or 'this'" },
	{ "register int x;", "1:1: error: D has no 'register' variables",
	  "a variable is global, 'self' or 'this'" },
	{ "int while;", "1:5: error: expected a name before 'while'",
	  "a keyword cannot be a name" },
	{ "int x", "1:5: error: expected ';', but the program ends here",
	  NULL },
	{ "enum { 1 };", "1:8: error: expected a constant's name before '1'",
	  NULL },
	{ "enum { if };", "1:8: error: expected a constant's name before 'if'",
	  "a keyword cannot be a name" },
	{ "struct s { int a; } int x;",
	  "1:21: error: expected a name before 'int'", "a ';' may be missing" },
	{ "long char x;", "1:1: error: these keywords do not form a type",
	  NULL },
	{ "unsigned string x;", "1:1: error: these keywords do not form a type",
	  NULL },
	{ "inline int x;", "1:13: error: expected '=' before ';'", NULL },
};

TEST_F(d, each_is_named_at_its_place)
{
	EXPECT_ROWS(bad_scripts);
}

TEST_F(d, an_argument_that_is_not_used_is_named)
{
	static const char program[] = IN("trace($1);");
	struct d_compilation compilation;

	d_compilation_open(&compilation, self->root);
	compilation.options.values[D_ARGREF] = false;
	EXPECT_STREQ(
		"sonde: error: the program does not use its argument 'a b', which is $2\n"
		"hint: leave it out, or allow it with -x argref\n",
		d_compilation_compile(&compilation, program, strlen(program)));
	d_compilation_close(&compilation);
}

TEST_F(d, a_description_for_dash_f_ends_with_a_function)
{
	static const char *const cases[][2] = {
		{ "a:b:c:d", "has 4 parts, and may have 3\n" },
		{ "do* { }", "description ::do*: does not match" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct d_compilation compilation;

		d_compilation_open(&compilation, self->root);
		compilation.input.last = D_FUNCTION;
		EXPECT_NE(NULL, strstr(d_compilation_compile(
					       &compilation, cases[i][0],
					       strlen(cases[i][0])),
				       cases[i][1]));
		d_compilation_close(&compilation);
	}
}

TEST_F(d, a_missing_library_is_named)
{
	struct d_compilation compilation;

	d_compilation_open(&compilation, self->root);
	compilation.request.env.library = self->root;
	EXPECT_NE(
		NULL,
		strstr(d_compilation_compile(&compilation, "BEGIN", 5),
		       "No such file or directory\nhint: install sonde again\n"));
	d_compilation_close(&compilation);
}

TEST_HARNESS_MAIN
