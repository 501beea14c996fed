use stanchion_redact::{Pii, Redactor};

use crate::support::{assert_masks, input_and_output};

const EXAMPLES: [(Pii, &str); 7] = [
    (Pii::Email, "to <«ada.l+x@mail.example.com»>, «josé@example.org». git@example.com:a logo@2x.png a@b"),
    (
        Pii::Ipv4,
        "«10.0.0.1»:80 /«192.168.1.254», 1.2.3.4.5 v1.2.3.4 256.1.1.1 Chrome/120.0.0.0 «10.0.0.7».5432 > «10.0.0.9».80: 127.0.0.1",
    ),
    (
        Pii::Ipv6,
        "[«2001:db8::1»]:443 «fe80::1»%eth0 «2001:db8:0:0:0:0:2:1» 12:30:45 std::vec aa:bb:cc:dd:ee:ff",
    ),
    (Pii::Phone, "«+44 20 7946 0958», «(415) 555-0123», «415-555-0123», «+14155550123»; 1700000000 +0100"),
    (Pii::PaymentCard, "«4111 1111 1111 1111», «378282246310005», 4111111111111112, 9111111111111110"),
    (Pii::Iban, "«DE89 3704 0044 0532 0130 00», «GB82WEST12345698765432», GB83WEST12345698765432"),
    (Pii::UsSsn, "«219-09-9999», 000-12-3456, 666-12-3456, 219-00-9999, 2026-03-0912"),
];

#[test]
fn each_kind_masks_its_own_and_leaves_look_alikes() {
    for (kind, example) in EXAMPLES {
        let redactor = Redactor::builder().pii([kind]).build().unwrap();
        assert_masks(&redactor, example);
        assert!(
            redactor.findings(input_and_output(example).0).iter().all(|finding| finding.rule() == kind.id())
        );
    }
}

#[test]
fn a_kind_stays_unless_it_is_asked_for() {
    for (kind, example) in EXAMPLES {
        let others =
            Redactor::builder().pii(Pii::ALL.iter().copied().filter(|&other| other != kind)).build().unwrap();
        let (input, _) = input_and_output(example);
        assert_eq!(others.redact(&input), input);
    }
}

#[test]
fn exactly_one_last_digit_makes_a_card_number() {
    let redactor = Redactor::builder().pii([Pii::PaymentCard]).build().unwrap();
    for start in ["411111111111111", "555555555555444", "37144963539843", "601100099013942"] {
        assert_eq!(
            (0..10).filter(|digit| !redactor.findings(format!("{start}{digit}")).is_empty()).count(),
            1
        );
    }
}
