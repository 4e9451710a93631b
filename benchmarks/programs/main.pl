% Loaded now, since autoloading would happen on the clock.
:- use_module(library(apply)).
:- use_module(library(lists)).

% Reads the facts, times work/2, and prints the seconds, the peak memory in kB and the answer.
main :-
    read_all(Facts),
    garbage_collect,
    statistics(cputime, Start),
    work(Facts, Answer),
    statistics(cputime, End),
    Seconds is End - Start,
    peak(Kilobytes),
    format("~6f~n~w~n~w~n", [Seconds, Kilobytes, Answer]).

read_all(Facts) :-
    prompt(_, ''),
    read(Fact),
    (   Fact == end_of_file
    ->  Facts = []
    ;   Facts = [Fact|Rest],
        read_all(Rest)
    ).

peak(Kilobytes) :-
    read_file_to_string('/proc/self/status', Status, []),
    split_string(Status, "\t\n", " kB", Words),
    nextto("VmHWM:", Kilobytes, Words),
    !.
