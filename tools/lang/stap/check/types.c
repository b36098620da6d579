// SPDX-License-Identifier: GPL-2.0
/* Type inference, in one pass: each use says which types must be the same. */
#include "lang/stap/compiler.h"

struct walk {
	const struct variable *array;
	const struct walk *outer;
};

struct checker {
	struct compiler *c;
	struct scope *scope;
	struct function *function; /* or NULL */
	const struct match *match; /* or NULL */
	const struct handler *handler; /* likewise */
	bool in_alias;
	const struct walk *walk;
};

enum use {
	READ = 1,
	WRITE = 2,
	PLAIN = 4,
	SAMPLED = 8
};

static struct type *infer(struct checker *k, const struct node *node);

static struct type *root(struct type *type)
{
	struct type *last = type;

	while (last->same)
		last = last->same;
	while (type != last) {
		struct type *next = type->same;

		type->same = last;
		type = next;
	}
	return last;
}

enum ir_kind kind_of(struct type *type)
{
	return root(type)->kind;
}

void set_type(struct type *type, enum ir_kind kind)
{
	root(type)->kind = kind;
}

struct ir_type ir_type_of(struct type *type)
{
	return kind_of(type) == IR_STRING ? IR_TEXT : IR_LONG;
}

static struct type *known(struct checker *k, enum ir_kind kind,
			  struct position at)
{
	return arena_dup(k->c->arena, (&(struct type){ kind, at, NULL }));
}

static const char *noun(const struct type *type)
{
	return type->kind == IR_INT ? "a number" : "a string";
}

static bool is_other_position(struct position other, struct position at)
{
	return other.source && !other.source->library &&
	       (other.source != at.source || other.offset != at.offset);
}

static _Noreturn void mismatch(struct checker *k, const struct type *wanted,
			       const struct type *found, struct position at)
{
	struct diag *diag = k->c->failure.diag;

	diag_error(diag, at, "expected %s, but this is %s", noun(wanted),
		   noun(found));
	if (is_other_position(found->at, at))
		diag_note(diag, found->at, "it is %s because of this",
			  noun(found));
	else if (is_other_position(wanted->at, at))
		diag_note(diag, wanted->at, "%s is expected because of this",
			  noun(wanted));
	diag_hint(diag, found->kind == IR_INT ?
				"sprint(n) makes a string of a number" :
				"strtol(s, 10) makes a number of a string");
	give_up(&k->c->failure);
}

static void unify(struct checker *k, struct type *wanted, struct type *found,
		  struct position at)
{
	wanted = root(wanted);
	found = root(found);
	if (wanted == found)
		return;
	if (!wanted->kind)
		wanted->same = found;
	else if (!found->kind)
		found->same = wanted;
	else if (wanted->kind != found->kind)
		mismatch(k, wanted, found, at);
}

static void check_as(struct checker *k, const struct node *node,
		     struct type *wanted)
{
	unify(k, wanted, infer(k, node), node->at);
}

static struct type *check_kind(struct checker *k, const struct node *node,
			       enum ir_kind kind)
{
	struct type *type = known(k, kind, node->at);

	check_as(k, node, type);
	return type;
}

static _Noreturn void conflict(struct checker *k, struct position at,
			       struct position earlier, const char *hint,
			       const char *message)
{
	struct diag *diag = k->c->failure.diag;

	diag_error(diag, at, "%s", message);
	diag_note(diag, earlier, "this is the other use");
	if (hint)
		diag_hint(diag, "%s", hint);
	give_up(&k->c->failure);
}

static const char *count_keys(struct checker *k, size_t count)
{
	if (!count)
		return "no key";
	return arena_printf(k->c->arena, "%zu key%s", count,
			    count > 1 ? "s" : "");
}

static void set_columns(struct checker *k, struct variable *global,
			size_t count, struct position at)
{
	struct compiler *c = k->c;

	if (count > SONDE_MAX_KEYS)
		fail(&c->failure, at, NULL, "an array can have %d keys at most",
		     SONDE_MAX_KEYS);
	if (!count && (global->decl->rows || global->decl->wraps))
		fail(&c->failure, at, NULL,
		     "'%s' is declared as an array, so it needs a key",
		     global->name);
	if (!global->indexed_at.source) {
		global->indexed_at = at;
		global->columns = count;
		global->keys = arena_array(c->arena, struct type, count);
	}
	if (count != global->columns)
		conflict(k, at, global->indexed_at, NULL,
			 arena_printf(c->arena,
				      "'%s' has %s here, but %s elsewhere",
				      global->name, count_keys(k, count),
				      count_keys(k, global->columns)));
}

static struct variable *need_global(struct checker *k, const struct node *node,
				    const char *what)
{
	struct variable *global = find_global(k->c, k->scope, node);
	struct suggestion near = { .wanted = node->text };
	const char *hint;

	if (global)
		return global;
	vec_for_each(decl, &k->c->user.script.globals)
		suggest(&near, decl->name);
	hint = arena_printf(k->c->arena,
			    "declare it outside any probe: global %s",
			    node->text);
	fail(&k->c->failure, node->at, did_you_mean(k->c->arena, &near) ?: hint,
	     "'%s' is used as %s, but is not a global", node->text, what);
}

static void record_use(struct checker *k, struct variable *variable,
		       unsigned int use, struct position at)
{
	variable->read |= use & READ;
	variable->written |= use & WRITE;
	if (use & PLAIN && !variable->non_statistic_at.source)
		variable->non_statistic_at = at;
	if (use & SAMPLED && !variable->sampled_at.source)
		variable->sampled_at = at;
	if (variable->non_statistic_at.source && variable->sampled_at.source)
		conflict(
			k, at,
			use & PLAIN ? variable->sampled_at :
				      variable->non_statistic_at,
			"feed a statistic with <<<, and read it with @count(), @sum() and their like",
			arena_printf(
				k->c->arena,
				"'%s' is used both as a statistic and as a plain value",
				variable->name));
	for (const struct walk *walk = k->walk; walk; walk = walk->outer)
		if (use & WRITE && walk->array == variable)
			fail(&k->c->failure, at,
			     "note the keys in another array, and loop over that",
			     "'%s' is changed inside a loop over it",
			     variable->name);
}

/* For JSON and metrics, a key takes the name of the first value stored in it. */
static void name_keys(struct checker *k, struct variable *array,
		      const struct node *element)
{
	if (!array->key_names)
		array->key_names =
			arena_array(k->c->arena, const char *, array->columns);
	for (size_t i = 0; i < element->list.count; i++)
		if (!array->key_names[i])
			array->key_names[i] =
				value_name(element->list.items[i]);
}

static struct variable *
check_variable(struct checker *k, const struct node *node, unsigned int use)
{
	struct variable *variable;

	if (node->list.count || use & SAMPLED)
		need_global(k, node,
			    node->list.count ? "an array" : "a statistic");
	variable = find_variable(k->c, k->scope, node);
	if (variable->decl)
		set_columns(k, variable, node->list.count, node->at);
	for (size_t i = 0; i < node->list.count; i++)
		if (node->list.items[i]->kind != NODE_ANY)
			check_as(k, node->list.items[i], &variable->keys[i]);
	if (node->list.count && use & WRITE)
		name_keys(k, variable, node);
	record_use(k, variable, use, node->at);
	return variable;
}

static struct ir_histogram histogram_of(struct checker *k,
					const struct node *node)
{
	struct ir_histogram linear = { 0 };
	int64_t high;
	uint64_t steps;

	if (!node->list.count)
		return (struct ir_histogram){ .buckets = SONDE_LOG_BUCKETS };
	linear.low = node->list.items[0]->number;
	high = node->list.items[1]->number;
	linear.step = node->list.items[2]->number;
	if (linear.step <= 0 || high < linear.low)
		fail(&k->c->failure, node->at,
		     "write @hist_linear(statistic, low, high, step)",
		     "a histogram needs a positive step, and low before high");
	steps = ((uint64_t)high - linear.low) / linear.step;
	if (steps > SONDE_MAX_BUCKETS - 3)
		fail(&k->c->failure, node->at, "take a larger step",
		     "a histogram can have %d buckets at most",
		     SONDE_MAX_BUCKETS);
	linear.buckets = steps + 3;
	return linear;
}

static void check_histogram(struct checker *k, const struct node *node)
{
	struct variable *global = check_variable(k, node->left, READ | SAMPLED);
	struct ir_histogram wanted = histogram_of(k, node);
	struct ir_histogram *has = &global->histogram;

	if (!has->buckets) {
		*has = wanted;
		global->histogram_at = node->at;
	}
	if (has->buckets != wanted.buckets || has->low != wanted.low ||
	    has->step != wanted.step)
		conflict(
			k, node->at, global->histogram_at,
			"feed a second statistic with the same values",
			arena_printf(k->c->arena,
				     "'%s' can keep only one kind of histogram",
				     global->name));
}

static void check_print(struct checker *k, const struct printer *printer,
			const struct node *call)
{
	struct printout out = plan_printout(k->c, printer, call);

	use_print_functions(k->c, printer, &out);
	for (size_t i = 0; i < out.count; i++) {
		if (out.kinds[i])
			check_kind(k, out.args[i], out.kinds[i]);
		else if (out.args[i]->kind == NODE_HISTOGRAM)
			check_histogram(k, out.args[i]);
		else
			infer(k, out.args[i]);
	}
}

void use_function(struct compiler *c, struct function *function)
{
	function->calls++;
	if (function->checked)
		return;
	function->checked = true;
	vec_push(c->arena, &c->functions, function);
}

void use_library(struct compiler *c, const char *name, size_t arity)
{
	use_function(c, library_function(c, name, arity));
}

/* NULL if there is no result. */
static struct type *check_call(struct checker *k, const struct node *call)
{
	struct callee callee = find_callee(k->c, call);
	struct function *function = callee.function;
	enum ir_kind result;

	if (function) {
		use_function(k->c, function);
		for (size_t i = 0; i < call->list.count; i++)
			check_as(k, call->list.items[i],
				 &function->scope.variables.items[i]->type);
		if (!function->returns_value)
			return NULL;
		result = kind_of(&function->result);
		return result ? known(k, result, call->at) : &function->result;
	}
	if (callee.printer) {
		check_print(k, callee.printer, call);
		result = callee.printer->to_string ? IR_STRING : IR_VOID;
	} else {
		const char *signature = callee.builtin->signature;

		for (size_t i = 0; i < call->list.count; i++)
			check_kind(k, call->list.items[i],
				   signature_kind(signature[2 + i]));
		result = signature_kind(signature[0]);
		k->c->reads_matches |= callee.builtin->lower ==
				       lower_last_match;
	}
	return result ? known(k, result, call->at) : NULL;
}

static struct type *check_assignment(struct checker *k, const struct node *node,
				     bool used)
{
	unsigned int use = node->kind == NODE_SAMPLE ? SAMPLED : PLAIN;
	struct type *type;

	if (used && node->kind != NODE_ASSIGN && node->kind != NODE_SAMPLE)
		use |= READ;
	type = &check_variable(k, node->left, use | WRITE)->type;
	if (node->kind != NODE_ASSIGN)
		unify(k,
		      known(k, node->kind == NODE_APPEND ? IR_STRING : IR_INT,
			    node->at),
		      type, node->left->at);
	check_as(k, node->right, type);
	return type;
}

static void check_access(struct checker *k, const struct node *node)
{
	if (node->kind == NODE_CAST)
		check_kind(k, node->left, IR_INT);
	else if (k->function && node->op != TARGET_BY_VAR)
		fail(&k->c->failure, node->at,
		     "read it in the probe, and pass it as an argument",
		     "$variables are not supported inside functions");
	vec_for_each(access, &node->list)
		if ((*access)->kind != NODE_MEMBER)
			check_kind(k, *access, IR_INT);
}

static struct type *check_entry(struct checker *k, const struct node *node)
{
	struct saved *saved;

	if (k->function)
		fail(&k->c->failure, node->at,
		     "use it in the probe, and pass it as an argument",
		     "@entry() cannot be inside a function");
	saved = find_saved(&k->handler->saved, node);
	return saved ? &saved->type : infer(k, node->left);
}

/* The expressions that give a number, whatever their parts are. */
static void check_number(struct checker *k, const struct node *node)
{
	switch (node->kind) {
	case NODE_TARGET:
	case NODE_CAST:
		check_access(k, node);
		break;
	case NODE_DEFINED:
		if (node->left->kind == NODE_TARGET ||
		    node->left->kind == NODE_CAST)
			check_access(k, node->left);
		else if (node->left->kind != NODE_VARIABLE &&
			 node->left->kind != NODE_ENTRY)
			fail(&k->c->failure, node->left->at, NULL,
			     "expected a variable, a $variable or a @cast()");
		break;
	case NODE_COMPARE:
		check_as(k, node->right, infer(k, node->left));
		break;
	case NODE_MATCH:
		check_kind(k, node->left, IR_STRING);
		check_pattern(k->c, node->right);
		break;
	case NODE_IN:
		check_variable(k, node->left, READ);
		break;
	case NODE_STAT:
		check_variable(k, node->left, READ | SAMPLED);
		break;
	case NODE_BUCKET:
		check_histogram(k, node->left);
		check_kind(k, node->right, IR_INT);
		break;
	default:
		if (node->left)
			check_kind(k, node->left, IR_INT);
		if (node->right)
			check_kind(k, node->right, IR_INT);
	}
}

static struct type *infer(struct checker *k, const struct node *node)
{
	struct type *type;

	switch (node->kind) {
	case NODE_CONCAT:
		check_kind(k, node->left, IR_STRING);
		check_kind(k, node->right, IR_STRING);
		/* fallthrough */
	case NODE_STRING:
		return known(k, IR_STRING, node->at);
	case NODE_VARIABLE:
		return &check_variable(k, node, READ | PLAIN)->type;
	case NODE_ENTRY:
		return check_entry(k, node);
	case NODE_CHOICE:
		check_kind(k, node->cond, IR_INT);
		type = infer(k, node->left);
		check_as(k, node->right, type);
		return type;
	case NODE_ASSIGN ... NODE_SAMPLE:
		return check_assignment(k, node, true);
	case NODE_CALL:
		type = check_call(k, node);
		if (!type)
			fail(&k->c->failure, node->at, NULL,
			     "%s() gives no value", node->text);
		return type;
	case NODE_HISTOGRAM:
		fail(&k->c->failure, node->at,
		     "print() shows it, and sprint() makes a string of it",
		     "a histogram is not a value");
	default:
		check_number(k, node);
		if (is_text(node))
			return known(k, IR_STRING, node->at);
		return known(k, IR_INT, node->at);
	}
}

/* An expression whose value is not used. @node may be NULL. */
static void check_effect(struct checker *k, const struct node *node)
{
	if (!node)
		return;
	if (node->kind == NODE_CALL) {
		check_call(k, node);
	} else if (is_assignment(node)) {
		check_assignment(k, node, false);
	} else if (node->kind == NODE_CHOICE) {
		check_kind(k, node->cond, IR_INT);
		check_effect(k, node->left);
		check_effect(k, node->right);
	} else if (node->kind == NODE_AND || node->kind == NODE_OR) {
		check_kind(k, node->left, IR_INT);
		check_effect(k, node->right);
	} else {
		infer(k, node);
	}
}

static void check_statement(struct checker *k, const struct node *node);

/* @node is a variable that a statement sets to a @type. */
static void check_bound(struct checker *k, const struct node *node,
			struct type *type)
{
	unify(k, type, &check_variable(k, node, WRITE | PLAIN)->type, node->at);
}

static void check_bucket_loop(struct checker *k, const struct node *node)
{
	check_histogram(k, node->left);
	if (node->list.count > 1 || (node->op && node->op != SONDE_SORT_KEY(0)))
		fail(&k->c->failure, node->left->at, NULL,
		     "a loop over a histogram has one key, and goes up by it");
	check_bound(k, node->list.items[0], known(k, IR_INT, node->left->at));
	if (node->right)
		check_bound(k, node->right, known(k, IR_INT, node->left->at));
	check_statement(k, node->body);
}

static void check_array_loop(struct checker *k, const struct node *node)
{
	struct variable *array = need_global(k, node->left, "an array");
	struct walk walk = { array, k->walk };
	unsigned int use = READ;

	if (node->op & SONDE_SORT_VALUE(0) && node->op & 0xff)
		use |= SAMPLED;
	if (node->right)
		use |= PLAIN;
	set_columns(k, array, node->list.count, node->left->at);
	if (node->left->list.count)
		check_variable(k, node->left, READ);
	record_use(k, array, use, node->left->at);
	for (size_t i = 0; i < node->list.count; i++)
		check_bound(k, node->list.items[i], &array->keys[i]);
	if (node->right)
		check_bound(k, node->right, &array->type);
	k->walk = &walk;
	check_statement(k, node->body);
	k->walk = walk.outer;
}

static void check_statement(struct checker *k, const struct node *node)
{
	if (!node || is_dead_store(k->c, k->match, node, k->in_alias))
		return;
	switch (node->kind) {
	case NODE_BLOCK:
		vec_for_each(statement, &node->list)
			check_statement(k, *statement);
		break;
	case NODE_FOREACH:
		if (node->cond)
			check_kind(k, node->cond, IR_INT);
		if (node->left->kind == NODE_HISTOGRAM)
			check_bucket_loop(k, node);
		else
			check_array_loop(k, node);
		break;
	case NODE_TRY:
		check_statement(k, node->body);
		if (node->left) {
			use_library(k->c, "__caught", 0);
			check_bound(k, node->left,
				    known(k, IR_STRING, node->left->at));
		}
		check_statement(k, node->other);
		break;
	case NODE_DELETE:
		/* As in SystemTap, it counts as read, so is not shown at exit. */
		if (node->left->list.count)
			check_variable(k, node->left, READ | WRITE);
		else
			record_use(k, find_variable(k->c, k->scope, node->left),
				   READ | WRITE, node->left->at);
		break;
	case NODE_RETURN:
		if (node->left && k->function)
			check_as(k, node->left, &k->function->result);
		break;
	default:
		check_effect(k, node->left);
		if (node->cond)
			check_kind(k, node->cond, IR_INT);
		check_statement(k, node->body);
		check_statement(k, node->other);
		check_effect(k, node->right);
	}
}

static void check_links(struct checker *k, const struct link *link)
{
	if (!link)
		return;
	k->in_alias = link->outer;
	if (link->point->condition)
		check_kind(k, link->point->condition, IR_INT);
	check_statement(k, link->probe->prologue);
	check_links(k, link->outer);
	k->in_alias = link->outer;
	check_statement(k, link->probe->epilogue);
}

static void check_preset(struct compiler *c, struct handler *handler,
			 const char *name)
{
	struct preset preset =
		target_preset(c->env->points, handler->site, name);
	struct variable *local;

	if (preset.kind == PRESET_NONE)
		return;
	if (preset.function)
		use_library(c, preset.function,
			    preset.has_argument + !!preset.plan.count);
	local = find_local(c, &handler->scope, name, handler->match->at);
	local->written = true;
	local->pending = true;
	local->type.kind = preset.kind == PRESET_NUMBER ? IR_INT : IR_STRING;
	local->type.at = handler->match->at;
}

void check_handler(struct compiler *c, struct handler *handler)
{
	struct checker k = { .c = c,
			     .scope = &handler->scope,
			     .match = handler->match,
			     .handler = handler };

	if (handler->site->socketcall)
		use_library(c, "__socketcall", 2);
	vec_for_each(name, &handler->match->unset)
		check_preset(c, handler, *name);
	if (!handler->saves_entry) {
		check_links(&k, handler->match->link);
		return;
	}
	vec_for_each(saved, &handler->saved)
		check_as(&k, (*saved)->node->left, &(*saved)->type);
}

/* 'next' hands the arguments on, and the result back. */
static void check_overload(struct checker *k, struct function *function)
{
	struct function *next = function->next;

	if (!function->decl->calls_next) {
		warn_at(k->c, next->decl->result.at,
			"this overload is never reached: the one before it has no 'next'");
		return;
	}
	use_function(k->c, next);
	unify(k, &function->result, &next->result, next->decl->result.at);
	for (size_t i = 0; i < next->decl->params.count; i++)
		unify(k, &function->scope.variables.items[i]->type,
		      &next->scope.variables.items[i]->type,
		      next->decl->params.items[i].at);
}

/* Checking one can add more to the list. */
void check_functions(struct compiler *c)
{
	while (c->checked_functions < c->functions.count) {
		size_t i = c->checked_functions++;
		struct function *function = c->functions.items[i];
		struct checker k = { .c = c,
				     .scope = &function->scope,
				     .function = function };

		if (i >= SONDE_MAX_FUNCTIONS)
			fail(&c->failure, function->decl->result.at, NULL,
			     "a script can use %d functions at most",
			     SONDE_MAX_FUNCTIONS);
		check_statement(&k, function->decl->body);
		if (function->next)
			check_overload(&k, function);
	}
}
