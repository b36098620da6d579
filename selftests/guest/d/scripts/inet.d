/* SPDX-License-Identifier: GPL-2.0 */
#pragma D option quiet

this uint64_t *a;

BEGIN
{
	printf("to network order %x %x %x\n", htons(0x1234), htonl(0x12345678), htonll(0x0123456789abcdef));
	printf("to host order %x %x %x\n", ntohs(0xff), ntohl(0xff), ntohll(0xff));
	printf("devices %d %d\n", getmajor(259 << 20 | 300), getminor(259 << 20 | 300));
	this->four = (ipaddr_t *)alloca(4);
	printf("inet_ntoa %s", inet_ntoa(this->four));
	*this->four = htonl(0xc00002ff);
	printf(" %s %s\n", inet_ntoa(this->four), inet_ntop(AF_INET, this->four));
	this->a = alloca(16);
	this->six = (in6_addr_t *)this->a;
	printf("inet_ntoa6 of none %s\n", inet_ntoa6(this->six));
	this->a[1] = htonll(1);
	printf("loopback %s\n", inet_ntoa6(this->six));
	this->a[1] = htonll(0xffffc0000201);
	printf("mapped %s\n", inet_ntoa6(this->six));
	this->a[0] = htonll(0x20010db800000000); this->a[1] = 0;
	printf("zeroes at the end %s\n", inet_ntop(AF_INET6, this->six));
	this->a[1] = htonll(0x0001000000000001);
	printf("the first of two runs %s\n", inet_ntoa6(this->six));
	this->a[0] = htonll(0x20010db800000001); this->a[1] = htonll(0x000a00b00c00d000);
	printf("a lone zero stays %s\n", inet_ntoa6(this->six));
	exit(0);
}
