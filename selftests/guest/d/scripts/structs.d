/* SPDX-License-Identifier: GPL-2.0 */
#pragma D option quiet

struct point { char tag; int x; short y; long z; };
struct shape { struct point corner[2]; string name; char code[4]; };
union word { uint32_t whole; uint16_t half[2]; uint8_t byte[4]; };
struct flags { unsigned a:1; unsigned b:3; int c:4; unsigned :0; unsigned long d:40; };
struct tagged { int kind; union { int number; char letter; }; };

struct point g, h, points[int];
self struct point t;
this struct point c;
struct shape gs, shapes[string];
self struct shape ts;
this struct shape cs;
union word gw; self union word tw; this union word cw;
struct flags gf; self struct flags tf; this struct flags cf;
struct tagged tagged;

BEGIN
{
	printf("layout %d: %d %d %d %d\n", sizeof (struct point), offsetof(struct point, tag),
	    offsetof(struct point, x), offsetof(struct point, y), offsetof(struct point, z));
	printf("sizes %d %d %d %d\n", sizeof (struct shape), sizeof (union word), sizeof (struct flags), sizeof (gs.corner));
	g.tag = 'g'; g.x = -2; g.y = -3; g.z = 1L << 40;
	self->t = g; self->t.x--;
	this->c = self->t; this->c.y *= 2;
	points[7] = this->c; points[7].tag++;
	h = points[7];
	printf("global %c %d %d %d\n", g.tag, g.x, g.y, g.z);
	printf("to a thread's %c %d %d\n", self->t.tag, self->t.x, self->t.y);
	printf("to a clause's %c %d %d\n", this->c.tag, this->c.x, this->c.y);
	printf("to an element and back %c %d %d %d\n", h.tag, h.x, h.y, h.z);
	h = points[8];
	printf("a missing element %d %d %d\n", h.tag, h.x, h.z);
	implied = g;
	printf("declared by a copy %d %d\n", implied.y, sizeof (implied));
}

BEGIN
{
	gs.corner[1] = g; gs.corner[0].x = 4; gs.name = "square"; gs.code[0] = 'o'; gs.code[1] = 'k';
	this->cs = gs; self->ts = this->cs; shapes["k"] = self->ts; gs.name = "other";
	printf("nested %d %d %s %s %s\n", shapes["k"].corner[0].x, shapes["k"].corner[1].y, shapes["k"].name,
	    stringof(shapes["k"].code), gs.name);
	printf("strings within %s %s %c\n", this->cs.name, self->ts.name, self->ts.name[1]);
}

BEGIN
{
	gw.whole = 0x11223344; self->tw = gw; self->tw.byte[3] = 0xff;
	this->cw = self->tw; this->cw.half[0] = 1;
	printf("union %x %x %x %x\n", gw.half[1], gw.byte[0], self->tw.whole, this->cw.whole);
	tagged.number = 0x141;
	printf("unnamed union %c %d\n", tagged.letter, offsetof(struct tagged, letter));
	gf.a = 3; gf.b = 13; gf.c = 9; gf.d = -1;
	printf("bit-fields %d %d %d %x\n", gf.a, gf.b, gf.c, gf.d);
	self->tf = gf; self->tf.b += 3; this->cf = self->tf; this->cf.c--; this->cf.d++;
	printf("bit-fields wrap %d %d %d %d\n", this->cf.a, this->cf.b, this->cf.c, this->cf.d);
	printf("bit-fields promote to int %d %d %d\n", gf.b - 6 < 0, -gf.a, ~gf.b);
	printf("value of a stored bit-field %d %d\n", gf.b = 9, ++gf.a);
	exit(0);
}
