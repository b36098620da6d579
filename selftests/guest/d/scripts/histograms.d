/* SPDX-License-Identifier: GPL-2.0 */
#pragma D option quiet

BEGIN
{
	@q = quantize(-2); @q = quantize(-1); @q = quantize(0); @q = quantize(1);
	@q = quantize(2); @q = quantize(3); @q = quantize(4, 3); @q = quantize(7);
	printa("quantize%@d", @q);
	@top = quantize(9223372036854775807);
	printa("the last bucket%@d", @top);
	@w = quantize(1, -1); @w = quantize(2, 3);
	printa("a negative weight%@d", @w);
	@l = lquantize(-11, -10, 20, 10); @l = lquantize(-10, -10, 20, 10); @l = lquantize(-1, -10, 20, 10);
	@l = lquantize(19, -10, 20, 10); @l = lquantize(20, -10, 20, 10, 4);
	printa("lquantize%@d", @l);
	@one = lquantize(5, 0, 100);
	printa("steps of one%@d", @one);
	@ll = llquantize(3, 2, 2, 3, 4); @ll = llquantize(4, 2, 2, 3, 4); @ll = llquantize(7, 2, 2, 3, 4);
	@ll = llquantize(15, 2, 2, 3, 4); @ll = llquantize(16, 2, 2, 3, 4, 4);
	printa("llquantize%@d", @ll);
	@keyed["large"] = quantize(64, 10); @keyed["small"] = quantize(1, 20);
	normalize(@keyed, 10);
	printf("with keys, normalized, at the end\n");
	exit(0);
}
