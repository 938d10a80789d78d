"""Arguments that are passed by reference. One that a model gives no new value becomes unknown."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from auditor.php.evaluation.call import Call
from auditor.php.evaluation.escapes import doubt_properties
from auditor.php.values import Unknown, Value
from auditor.php.values.objects import Object

# From PHP's signatures: each parameter's position, then its name or, if it is variadic, three dots. The functions that
# only move an array's cursor are left out, and so is extract().
_SIGNATURES = """
    array_multisort:0array,1... array_pop:0array array_push:0array array_shift:0array array_splice:0array
    array_unshift:0array array_walk:0array array_walk_recursive:0array arsort:0array asort:0array collator_asort:1array
    collator_sort:1array collator_sort_with_sort_keys:1array curl_multi_exec:1still_running
    curl_multi_info_read:1queued_messages datefmt_localtime:2offset datefmt_parse:2offset dns_get_mx:1hosts,2weights
    dns_get_record:2authoritative_name_servers,3additional_records exec:1output,2result_code
    exif_thumbnail:1width,2height,3image_type flock:2would_block fscanf:2... fsockopen:2error_code,3error_message
    ftp_alloc:2response getimagesize:1image_info getimagesizefromstring:1image_info getmxrr:1hosts,2weights
    getopt:2rest_index grapheme_extract:4next headers_sent:0filename,1line idn_to_ascii:3idna_info
    idn_to_utf8:3idna_info intltz_get_canonical_id:1isSystemId intltz_get_offset:3rawOffset,4dstOffset
    is_callable:2callable_name krsort:0array ksort:0array mb_convert_variables:2var,3... mb_ereg:2matches
    mb_eregi:2matches mb_parse_str:1result msg_receive:2received_message_type,4message,7error_code msg_send:5error_code
    natcasesort:0array natsort:0array numfmt_parse:3offset numfmt_parse_currency:2currency,3offset
    openssl_cms_read:1certificates openssl_csr_export:1output openssl_csr_new:1private_key openssl_encrypt:5tag
    openssl_open:1output openssl_pkcs12_export:1output openssl_pkcs12_read:1certificates
    openssl_pkcs7_read:1certificates openssl_pkey_export:1output openssl_private_decrypt:1decrypted_data
    openssl_private_encrypt:1encrypted_data openssl_public_decrypt:1decrypted_data
    openssl_public_encrypt:1encrypted_data openssl_random_pseudo_bytes:1strong_result
    openssl_seal:1sealed_data,2encrypted_keys,5iv openssl_sign:1signature openssl_x509_export:1output parse_str:1result
    passthru:1result_code pcntl_sigprocmask:2old_signals pcntl_sigtimedwait:1info pcntl_sigwaitinfo:1info
    pcntl_wait:0status,2resource_usage pcntl_waitpid:1status,3resource_usage pfsockopen:2error_code,3error_message
    preg_filter:4count preg_match:2matches preg_match_all:2matches preg_replace:4count preg_replace_callback:4count
    preg_replace_callback_array:3count proc_open:2pipes rsort:0array settype:0var shuffle:0array similar_text:2percent
    socket_create_pair:3pair socket_getpeername:1address,2port socket_getsockname:1address,2port socket_recv:1data
    socket_recvfrom:1data,4address,5port socket_recvmsg:1message socket_select:0read,1write,2except sodium_add:0string1
    sodium_crypto_generichash_final:0state sodium_crypto_generichash_update:0state
    sodium_crypto_secretstream_xchacha20poly1305_pull:0state sodium_crypto_secretstream_xchacha20poly1305_push:0state
    sodium_crypto_secretstream_xchacha20poly1305_rekey:0state sodium_increment:0string sodium_memzero:0string
    sort:0array sscanf:2... str_ireplace:3count str_replace:3count stream_select:0read,1write,2except
    stream_socket_accept:2peer_name stream_socket_client:1error_code,2error_message stream_socket_recvfrom:3address
    stream_socket_server:1error_code,2error_message system:1result_code uasort:0array uksort:0array usort:0array
    xml_parse_into_struct:2values,3index
"""
BY_REFERENCE = {name: listed for name, _, listed in (entry.partition(":") for entry in _SIGNATURES.split())}


def _places(call: Call, parameters: str) -> Iterator[tuple[int, int]]:
    """Each given argument's position among the parameters, and its position in the call as written."""
    named = list(call.named or ())
    for parameter in parameters.split(","):
        position, name = int(parameter[0]), parameter[1:]
        if name == "...":
            yield from ((index, index) for index in range(position, len(call.args)))
        elif position < len(call.args):
            yield position, position
        elif name in named:
            yield position, len(call.args) + named.index(name)


def writing(function: Callable[[Call], Value], parameters: str) -> Callable[[Call], Value]:
    """`parameters` are those that the function takes by reference, written as in the table."""

    def call_and_write(call: Call) -> Value:
        result = function(call)
        written, call.written = call.written or {}, None
        for position, place in _places(call, parameters):
            if position in written:
                call.write_back(place, written[position])
                continue
            given = call.all_arguments()[place]
            changed = Unknown(f"is changed by {call.name}()", call.at, (given,))
            if isinstance(given, Object):
                doubt_properties(given, changed)
                call.with_arguments(given).unfollowed()
            call.write_back(place, changed)
        return result

    return call_and_write
