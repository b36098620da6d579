/* SPDX-License-Identifier: GPL-2.0 */
/* The subroutines on strings. One that finds nothing gives NULL, which is "". */

size_t strlen(string text) { return __strlen(text); }

string strjoin(string first, string second) { return __format("%s%s", first, second); }

string __from(string text, long start) { return __substr(text, start, 1 << 20); }

/* A negative start counts from the end, and a negative length leaves so many off. */
string substr(string text, int start, int length)
{
	long size = __strlen(text);
	long wanted = start < 0 ? start + size : start;
	long end = length < 0 ? size + length : wanted + length;
	long first = wanted < 0 ? 0 : wanted;

	return __substr(text, first, end - first);
}

string substr(string text, int start) { return substr(text, start, 1 << 30); }

int index(string text, string part, int start)
{
	long found = 0;

	if (start < 0)
		start = 0;
	if (start > __strlen(text))
		return part == "" ? __strlen(text) : -1;
	found = strpos(__from(text, start), part);
	return found < 0 ? -1 : start + found;
}

int index(string text, string part) { return strpos(text, part); }

/* The last place that starts no later than start. */
int rindex(string text, string part, int start)
{
	int last = -1;
	int next = strpos(text, part);

	if (part == "")
		return start < 0 ? 0 : start < __strlen(text) ? start : __strlen(text);
	while (next >= 0 && next <= start) {
		last = next;
		next = index(text, part, last + 1);
	}
	return last;
}

int rindex(string text, string part) { return rindex(text, part, 1 << 30); }

string strstr(string text, string part) { return __from(text, strpos(text, part)); }

string strchr(string text, char c) { return c ? strstr(text, __format("%c", c)) : ""; }

/* The last c before end, or -1. */
long __last(string text, char c, long end)
{
	while (end > 0 && text[end - 1] != c)
		end--;
	return end - 1;
}

string strrchr(string text, char c) { return __from(text, __last(text, c, __strlen(text))); }

string strtok(string text, string separators) { return tokenize(text, separators); }

int64_t strtoll(string text, int base) { return strtol(text, base); }

int64_t strtoll(string text) { return strtol(text, 10); }

string lltostr(int64_t number) { return __format("%d", number); }

/* Only base 10 has a sign. Bases 8 and 16 have C's prefixes. */
string lltostr(int64_t number, int base)
{
	uint64_t rest = number;
	string digits = "";

	if (base < 2 || base > 36)
		error("illegal operation");
	if (base == 10)
		return lltostr(number);
	while (rest || digits == "") {
		digits = __format("%c%s", "0123456789abcdefghijklmnopqrstuvwxyz"[rest % base], digits);
		rest /= base;
	}
	return strjoin(base == 16 ? "0x" : base == 8 && number ? "0" : "", digits);
}

string __recase(string text, char first, char last, int shift)
{
	string result = "";
	long at = 0;
	char c = 0;

	while (c = text[at++])
		result = __format("%s%c", result, c >= first && c <= last ? c + shift : c);
	return result;
}

string toupper(string text) { return __recase(text, 'a', 'z', 'A' - 'a'); }

string tolower(string text) { return __recase(text, 'A', 'Z', 'a' - 'A'); }

/* Where the path ends before end, without the slashes there. */
long __trim(string path, long end)
{
	while (end > 0 && path[end - 1] == '/')
		end--;
	return end;
}

string basename(string path)
{
	long end = __trim(path, __strlen(path));
	long start = __last(path, '/', end) + 1;

	if (!end)
		return path == "" ? "." : "/";
	return __substr(path, start, end - start);
}

string dirname(string path)
{
	long end = __trim(path, __last(path, '/', __trim(path, __strlen(path))) + 1);

	if (!end)
		return path[0] == '/' ? "/" : ".";
	return __substr(path, 0, end);
}

/* Takes out doubled slashes, "/./", and each "/../" with the name before it. */
string cleanpath(string path)
{
	string clean = "";
	string name = "";
	long at = 0;
	long end = 0;
	long slash = 0;

	while (path[at]) {
		end = index(path, "/", at);
		name = end < 0 ? __from(path, at) : __substr(path, at, end + 1 - at);
		slash = __last(clean, '/', __strlen(clean) - 1) + 1;
		if (at && name == "../" && __from(clean, slash) != "../" && __from(clean, slash) != "./" && clean != "")
			clean = clean == "/" ? "/" : __substr(clean, 0, slash);
		else if (!at || (name != "/" && name != "./"))
			clean = strjoin(clean, name);
		at += __strlen(name);
	}
	return clean;
}
