// SPDX-License-Identifier: GPL-2.0
/* Overloads, a base class, and objects that are passed by hidden reference. */
#include <unistd.h>

#define PROBED __attribute__((noipa))

namespace shapes
{
struct label {
	int id;
	~label()
	{
		if (id < 0)
			_exit(1);
	}
};

struct shape {
	int sides;
};

struct box : shape {
	int width;
	int grow(int by);
	int grow(label with, int by);
	label name(int id);
};

PROBED int box::grow(int by)
{
	if (by < 0)
		throw by;
	return width += by;
}

PROBED int box::grow(label with, int by)
{
	return width += with.id + by;
}

PROBED label box::name(int id)
{
	return { id + sides };
}
} // namespace shapes

int main()
{
	shapes::box box = { { 4 }, 10 };

	box.grow(1);
	return box.grow(box.name(20), 3) != 38;
}
