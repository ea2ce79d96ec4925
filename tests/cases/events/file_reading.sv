// Every way to read a file: at time zero, in a process that waits, at a clock edge and in `final`.
module tb;
  integer fd, words, n, a, b, c, total = 0;
  reg [11:0] h;
  reg [3:0] bits;
  reg [99:0] big;
  reg [8*6:1] text, short;
  reg [8*80:1] line;
  reg [19:0] word;
  reg [15:0] memory[2:300];
  real r;
  reg clk = 0;
  always #5 clk = ~clk;

  task read_all;
    fd = $fopen("file_reading.txt", "r");
    n  = $fscanf(fd, "%d %d %h %b %s", a, b, h, bits, text);
    $display("%0d: %0d %0d %h %b %0s at %0d", n, a, b, h, bits, text, $ftell(fd));
    n = $fscanf(fd, "%f %2h%*2h%h %d\n", r, a, b, big);
    $display("%0d: %f %0h %0h %0d", n, r, a, b, big);
    n = $fscanf(fd, "x=%d,y=0x%h %%%c", a, b, c);
    $display("%0d: %0d %0d %0d", n, a, b, c);
    n = $fscanf(fd, "%d", a);
    $display("no match %0d, %0d kept", n, a);
    c = $fgetc(fd);
    n = $ungetc(78, fd);
    $display("%c %0d at %0d", c, n, $ftell(fd));
    n = $fgets(short, fd);
    $display("%0d [%s] %0d", n, short, $feof(fd));
    n = $fgets(line, fd);
    $display("%0d [%0s] %0d", n, line, $feof(fd));
    $display("%0d %0d", $fgetc(fd), $fscanf(fd, "%d", a));
    n = $fseek(fd, -7, 2);
    $display("%0d %0d %c", n, $feof(fd), $fgetc(fd));
    n = $rewind(fd);
    n = $fread(word, fd);
    $display("%0d %h", n, word);
    n = $fread(memory, fd, 4, 3);
    $display("%0d %h %h %h", n, memory[4], memory[5], memory[6]);
    $fclose(fd);
    fd = $fopen("file_reading.sv", "rb");
    n  = $fread(memory, fd);
    $display("%0d %h %h %h", n, memory[2], memory[66], memory[300]);
    $fclose(fd);
    $display("missing: %0d", $fopen("file_reading.missing", "r"));
  endtask

  initial begin
    read_all;
    line = "17 apples";
    n = $sscanf(line, "%d %s %d", a, text, b);
    $display("%0d %0d %0s", n, a, text);
    words = $fopen("file_reading.txt", "r");
    #1 read_all;
  end

  reg [7:0] got = 0, earlier = 0;
  always @(posedge clk) begin
    got <= $fgetc(words);
    earlier <= got;
    if (got == "f") $finish;
  end
  always @(negedge clk) $display("%0t: %0d after %0d", $time, got, earlier);

  final $display("then %c", $fgetc(words));
endmodule
