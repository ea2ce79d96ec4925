"""Walks and sorts that would pass the limit on delta cycles if they took quadratic time."""

from support import M32, Case

HEAD = """module tb;
  int unsigned hash;
  function automatic int key(int i); return i * 32'h9e3779b1; endfunction
  function automatic void mix(int v); hash = hash * 31 + v; endfunction
"""


def key(i):
    return ((i * 0x9E3779B1 & M32) ^ 1 << 31) - (1 << 31)


def keys(count):
    return sorted(map(key, range(count)))


def mixed(values):
    total = 0
    for value in values:
        total = total * 31 + value & M32
    return total


class LongContainers(Case):
    def check(self, declarations, statements, values):
        body = f'initial begin #1; {statements} $display("%0d", hash); $finish; end'
        self.write("tb.sv", f"{HEAD} {declarations} {body} endmodule")
        self.assertEqual(self.taro("tb.sv").stdout, f"{mixed(values)}\n")

    def test_foreach_with_signed_keys(self):
        fill = "for (int i = 0; i < 20000; i++) m[key(i)] = i;"
        self.check("int m[int];", fill + "foreach (m[k]) mix(k);", keys(20000))

    def test_taking_the_last_key_until_none_is_left(self):
        fill = "for (int i = 0; i < 10000; i++) m[key(i)] = i;"
        drain = "while (m.last(k)) begin mix(k); m.delete(k); end"
        self.check("int m[int], k;", fill + drain, reversed(keys(10000)))

    def test_string_keys(self):
        fill = 'for (int i = 0; i < 3000; i++) m[$sformatf("%0d", i)] = i;'
        self.check(
            "int m[string];", fill + "foreach (m[k]) mix(m[k]);", sorted(range(3000), key=str)
        )

    def test_long_keys_that_are_written_with_nba(self):
        fill = "for (int i = 0; i < 4000; i++) begin m[key(i)][31:0] <= i; #1; end "
        walk = "foreach (m[k]) begin mix(int'(k)); m.delete(k); end foreach (m[k]) mix(1);"
        self.check("int m[longint];", fill + walk, keys(4000))

    def test_members_of_objects_that_come_and_go(self):
        holder = """class C; int m[int];
          function new(int n); for (int i = 0; i < n; i++) m[i * 32'h9e3779b1] = i; endfunction
        endclass C c;"""
        walk = """for (int n = 0; n < 4; n++) begin
          c = new(n % 2 ? 8000 : 40); foreach (c.m[k]) mix(k); end"""
        self.check(holder, walk, (keys(40) + keys(8000)) * 2)

    def test_walk_meets_a_key_that_another_process_moves(self):
        fill = "for (int i = 0; i < 100; i++) m[100 - i] = i;"
        remover = "begin for (int i = 100; i > n; i--) m.delete(i); end"
        race = f"fork begin void'(m.first(k)); mix(k); end {remover} join"
        self.check("int m[int], k, n;", fill + "n = m.num() / 2;" + race, [1])

    def test_writemem_of_scattered_keys_in_a_final_block(self):
        fill = "for (int i = 0; i < 5000; i++) m[key(i)] = i;"
        self.check('int m[bit [31:0]]; final $writememh("m.hex", m);', fill, [])
        words = [int(word.lstrip("@"), 16) for word in self.text("m.hex").split()]
        pairs = sorted((key(i) & M32, i) for i in range(5000))
        self.assertEqual(words[-9998:], [word for pair in pairs[1:] for word in pair])

    def test_sorts(self):
        for size in [256, 257, 20000]:
            fill = f"for (int i = 0; i < {size}; i++) q.push_back(key(i));"
            show = "foreach (q[i]) mix(q[i]);"
            flipped = sorted(keys(size), key=lambda k: k ^ 0x55555555, reverse=True)
            sorts = f"q.sort(); {show} q.rsort() with (item ^ 'sh55555555); {show}"
            with self.subTest(size=size):
                self.check("int q[$];", fill + sorts, keys(size) + flipped)

    def test_short_sort_keeps_the_order_of_equals(self):
        fill = "for (int i = 0; i < 256; i++) q.push_back(i);"
        sort = "q.sort() with (item % 3); foreach (q[i]) mix(q[i]);"
        self.check("int q[$];", fill + sort, sorted(range(256), key=lambda i: i % 3))
