// Checks what goes through a whole queue, arrays of queues, and queues as arguments.
// Line 2 differs in Verilator: it orders signed elements as unsigned, against IEEE 1800.
module tb;
  int numbers[$], found[$], channels[3][$];
  byte packet[];
  function automatic int total(input byte data[]);
    int sum = 0;
    foreach (data[i]) sum += data[i];
    return sum;
  endfunction
  initial begin
    #1 for (int i = 0; i < 5; i++) numbers.push_back(i * 7 % 5 - 1);
    found = numbers.find_index with (item > 0);
    $display("%0d %0d %0d %0d", numbers.sum(), found.size(), found[0], 3 inside {numbers});
    numbers.sort();
    numbers = {numbers[3:$], 9, numbers[0:1]};
    numbers.reverse();
    found = numbers.max();
    foreach (numbers[i]) $write("%0d ", numbers[i]);
    $display("| %0d %0d", found[0], found == numbers);
    packet = new[100];
    foreach (packet[i]) packet[i] = byte'(i);
    $display("%0d", total(packet));
    for (int i = 0; i < 7; i++) #1 channels[i%3].push_back(i);
    for (int i = 0; i < 3; i++) #1 $display("%0d %0d", channels[i].size(), channels[i][$]);
    $finish;
  end
endmodule
