// Methods that wait and fork, with mailboxes, semaphores and events.
// Lines 2-3, 5, 28-29 differ in Verilator: its mailboxes do not serve in the order of arrival, and
// it waits for the event of whichever object a handle now names.
class worker;
  int id, served;
  mailbox #(int) jobs;
  event done;
  worker watched;
  function new(int i, mailbox #(int) m);
    id = i;
    jobs = m;
  endfunction
  task serve();
    int job;
    forever begin
      jobs.get(job);
      served++;
      $display("%0t worker %0d takes %0d", $time, id, job);
    end
  endtask
  task await_jobs(int count);
    wait (served == count);
  endtask
  task watch();
    @(watched.done) $display("%0t done", $time);
  endtask
  task race(int length);
    fork
      begin
        fork
          #length $display("%0t worker %0d is in time", $time, id);
          #4 $display("%0t worker %0d is late", $time, id);
        join_any
        disable fork;
      end
    join
  endtask
  task spread(int first);
    for (int i = 0; i < 2; i++)
      fork
        automatic int k = first + i;
        #k $display("%0t branch %0d of worker %0d", $time, k, id);
      join_none
  endtask
  task hold(semaphore keys, int start);
    #start keys.get();
    $display("%0t worker %0d has the key", $time, id);
    #5 keys.put();
  endtask
endclass

module tb;
  mailbox #(int) jobs = new, narrow = new(1);
  semaphore keys = new(1);
  worker workers[3];
  int job;

  initial begin
    foreach (workers[i]) workers[i] = new(i, jobs);

    // Whoever has waited longest is served first, and one that is disabled holds nobody up.
    fork
      #3 workers[0].serve();
      #1 workers[1].serve();
      #2 workers[2].serve();
    join_none
    fork
      #3 for (int i = 0; i < 5; i++) #1 jobs.put(i);
      workers[1].await_jobs(2);
    join
    #1 disable fork;
    fork
      jobs.get(job);
      #1 jobs.put(7);
    join
    $display("%0t then %0d", $time, job);

    narrow.put(0);
    fork
      #3 narrow.put(3);
      #1 narrow.put(1);
      #2 narrow.put(2);
      #4 repeat (4) begin
        narrow.get(job);
        $display("%0t narrow %0d", $time, job);
      end
    join
    $display("get %0d", narrow.try_get(job));
    $display("put %0d", narrow.try_put(4));
    $display("put %0d", narrow.try_put(5));
    $display("peek %0d", narrow.try_peek(job));
    $display("%0d of %0d", job, narrow.num());

    fork
      workers[0].hold(keys, 2);
      workers[1].hold(keys, 1);
      workers[2].hold(keys, 0);
    join
    $display("try %0d", keys.try_get(2));
    $display("try %0d", keys.try_get(1));

    fork
      workers[0].race(3);
      workers[1].race(6);
    join
    foreach (workers[i]) if (i < 2) workers[i].spread(1 + 2 * i);
    wait fork;
    $display("%0t all branches have ended", $time);
    $display("served %0d %0d %0d", workers[0].served, workers[1].served, workers[2].served);

    workers[2].watched = workers[0];
    fork
      workers[2].watch();
      begin
        #1->workers[1].done;
        #1 workers[2].watched = workers[1];
        #1->workers[1].done;
        #1->workers[0].done;
      end
    join
    $finish;
  end
endmodule
