/* SPDX-License-Identifier: GPL-2.0 */
#pragma D option quiet

BEGIN
{
	s = "one,two,one";
	printf("strlen %d %d\n", strlen(s), strlen(""));
	printf("subscript %c %d\n", s[4], s[11]);
	printf("strjoin [%s] [%s]\n", strjoin(s, "!"), strjoin("", ""));
	printf("substr [%s] [%s] [%s] [%s] [%s]\n", substr(s, 4), substr(s, 4, 3), substr(s, -3), substr(s, -7, 3), substr(s, 4, -4));
	printf("substr's edges [%s] [%s] [%s] [%s] [%s] [%s] [%s]\n", substr(s, 11), substr(s, 99), substr(s, 8, 99),
	    substr(s, 2, 0), substr(s, -99), substr(s, -13, 4), substr(s, 8, -5));
	printf("index %d %d %d %d %d %d %d\n", index(s, "one"), index(s, "one", 1), index(s, "x"), index(s, ""),
	    index(s, "one", 9), index(s, "one", -5), index(s, "", 99));
	printf("rindex %d %d %d %d %d %d %d\n", rindex(s, "one"), rindex(s, "one", 7), rindex(s, "one", 8), rindex(s, "x"),
	    rindex(s, ""), rindex(s, "two", 3), rindex("aaa", "aa"));
	printf("strstr [%s] [%s] %d\n", strstr(s, "two"), strstr(s, ""), strstr(s, "x") == NULL);
	printf("strchr [%s] %d\n", strchr(s, ','), strchr(s, 'x') == NULL);
	printf("strrchr [%s] [%s] %d\n", strrchr(s, ','), strrchr("abc", 'a'), strrchr(s, 'x') == NULL);
	printf("strtok [%s]", strtok(",,a, b;", ", ;"));
	printf(" [%s]", strtok(NULL, ";"));
	printf(" %d\n", strtok(NULL, ";") == NULL);
	printf("case %s %s\n", toupper("az-AZ`{1"), tolower("az-AZ@[1"));
}

BEGIN
{
	printf("lltostr %s %s %s\n", lltostr(0), lltostr(-12), lltostr(-9223372036854775807 - 1));
	printf("lltostr's bases %s %s %s %s\n", lltostr(5, 2), lltostr(8, 8), lltostr(255, 16), lltostr(35, 36));
	printf("strtoll %d %d %d %d %d %d\n", strtoll("-12"), strtoll("12x"), strtoll("x"), strtoll("ff", 16),
	    strtoll("0x10", 16), strtoll("101", 2));
	printf("basename %s %s %s %s %s %s\n", basename("/a/b"), basename("/a/b//"), basename("b"), basename("/"),
	    basename("//"), basename(""));
	printf("dirname %s %s %s %s %s %s %s\n", dirname("/a/b"), dirname("/a//b//"), dirname("b"), dirname("/"),
	    dirname("/a"), dirname("a/"), dirname(""));
	printf("cleanpath %s %s %s %s %s\n", cleanpath("/a/./b"), cleanpath("/a/b/../c"), cleanpath("//a//b"),
	    cleanpath("/../a"), cleanpath("/a/b/../../c/..d"));
	exit(0);
}
