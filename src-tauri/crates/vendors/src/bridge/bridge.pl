# Passes loopback connections over standard input and output. frames.rs describes the frames.
# It uses only modules of Debian's perl-base, which the slimmest images have.
use strict;
use IO::Socket::INET;

my ($READY, $OPEN, $DATA, $END) = 0 .. 3;
$SIG{PIPE} = "IGNORE";
$| = 1;
binmode STDIN;
binmode STDOUT;

sub send_frame {
    my ($kind, $id, $payload) = @_;
    print pack("C N N/a*", $kind, $id, $payload // "");
}

my $server = IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 128, Proto => "tcp") or die "$!\n";
send_frame($READY, $server->sockport);
my ($last_id, $pending, %connections) = (0, "");
while (1) {
    my ($readable, $writable) = ("", "");
    vec($readable, $_, 1) = 1 for 0, fileno $server;
    for my $each (values %connections) {
        my $has_work = $each->{is_writing} && (length($each->{unsent}) || $each->{is_answered});
        vec($readable, fileno $each->{peer}, 1) = 1 if $each->{is_reading};
        vec($writable, fileno $each->{peer}, 1) = 1 if $has_work;
    }
    next if select($readable, $writable, undef, undef) < 0;

    while (my ($id, $each) = each %connections) {
        my $peer = $each->{peer};
        if (vec($readable, fileno $peer, 1)) {
            $each->{is_reading} = sysread($peer, my $data, 65536);
            send_frame($each->{is_reading} ? ($DATA, $id, $data) : ($END, $id));
        }
        if (vec($writable, fileno $peer, 1)) {
            my $count = length($each->{unsent}) ? syswrite($peer, $each->{unsent}) : 0;
            if ($count) {
                substr($each->{unsent}, 0, $count, "");
            } elsif (defined $count || !$!{EAGAIN}) {
                $each->{is_writing} = 0;
                shutdown $peer, 1;
            }
        }
        delete $connections{$id} unless $each->{is_reading} || $each->{is_writing};
    }
    if (vec($readable, fileno $server, 1) and my $peer = $server->accept) {
        $peer->blocking(0);
        $connections{++$last_id} = {peer => $peer, unsent => "", is_reading => 1, is_writing => 1};
        send_frame($OPEN, $last_id);
    }
    if (vec($readable, 0, 1)) {
        sysread(STDIN, $pending, 65536, length $pending) or exit;
    }
    while (length($pending) >= 9) {
        my ($kind, $id, $length) = unpack("C N N", $pending);
        last if length($pending) < 9 + $length;
        my $payload = substr(substr($pending, 0, 9 + $length, ""), 9);
        my $each = $connections{$id} or next;
        $each->{unsent} .= $payload;
        $each->{is_answered} = $kind == $END;
    }
}
