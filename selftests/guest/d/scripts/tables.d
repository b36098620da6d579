/* SPDX-License-Identifier: GPL-2.0 */
#pragma D option quiet

BEGIN
{
	@a["p", 3] = sum(20); @a["q", 1] = sum(30); @a["r", 2] = sum(10);
	@b["p", 3] = sum(3); @b["q", 1] = sum(1); @b["r", 2] = sum(2);
	printf("usual"); printa(" %s", @a);
	printf("\naggsortrev"); setopt("aggsortrev"); printa(" %s", @a);
	printf("\nwith aggsortkey"); setopt("aggsortkey", "true"); printa(" %s", @a);
	printf("\naggsortkey"); setopt("aggsortrev", "false"); printa(" %s", @a);
	printf("\naggsortkeypos"); setopt("aggsortkeypos", "1"); printa(" %s", @a);
	setopt("aggsortkey", "false"); setopt("aggsortkeypos", "0");
	printf("\naggsortpos"); setopt("aggsortpos", "1"); printa(" %s%d=%@d/%@d", @a, @b);
	setopt("aggsortpos", "0");
}

BEGIN
{
	printf("\nnormalize"); normalize(@a, 7); printa(" %s=%@d", @a);
	@a["r", 2] = sum(4);
	printf("\nit lasts"); printa(" %s=%@d", @a);
	printf("\ndenormalize"); denormalize(@a); printa(" %s=%@d", @a);
	printf("\ntrunc keeps the top"); trunc(@a, 2); printa(" %s=%@d", @a);
	@a["p", 3] = sum(1); @a["r", 2] = sum(99);
	printf("\nand goes on"); printa(" %s=%@d", @a);
	printf("\nor the bottom"); trunc(@a, -2); printa(" %s=%@d", @a);
	printf("\nclear keeps keys"); clear(@a); printa(" %s=%@d", @a);
	@a["p", 3] = sum(5);
	printf("\nand starts again"); printa(" %s=%@d", @a);
	printf("\ntrunc of all"); trunc(@a); printa(" %s=%@d", @a);
	@min = min(1); @avg = avg(100); clear(@min); clear(@avg); @min = min(7); @avg = avg(2);
	printa("\nclear forgets samples %@d %@d\n", @min, @avg);
	@gone = count(); trunc(@gone);
	exit(0);
}
