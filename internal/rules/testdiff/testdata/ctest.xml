<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="9"
	failures="2"
	disabled="1"
	skipped="2"
	hostname=""
	time="0"
	timestamp="2027-01-01T00:30:52"
	>
	<testcase name="error_is_shown" classname="error_is_shown" time="0.00408466" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="cart" classname="cart" time="0.00344151" status="fail">
		<failure message="Failed"/>
		<properties/>
		<system-out>cart_test.c:7:test_error_is_shown:PASS
cart_test.c:4:test_total:FAIL: Expected 2 Was 3:got 3
cart_test.c:5:test_tax:IGNORE: later
cart_test.c:6:test_empty:INFO: hello
cart_test.c:7:test_empty:PASS

-----------------------
4 Tests 1 Failures 1 Ignored 
FAIL
</system-out>
	</testcase>
	<testcase name="tax" classname="tax" time="0.00436991" status="notrun">
		<skipped message="SKIP_RETURN_CODE=77"/>
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="known" classname="known" time="0" status="disabled">
		<properties/>
		<system-out>Disabled</system-out>
	</testcase>
	<testcase name="is free" classname="is free" time="0.00293792" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="crash" classname="crash" time="0.00252444" status="fail">
		<failure message="SEGFAULT"/>
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="missing" classname="missing" time="0" status="notrun">
		<skipped message="Unable to find executable"/>
		<properties/>
		<system-out>Unable to find executable: nowhere</system-out>
	</testcase>
	<testcase name="refuses" classname="refuses" time="0.00464866" status="run">
		<properties/>
		<system-out>not ok 1 - as it should
</system-out>
	</testcase>
	<testcase name="flaky" classname="flaky" time="0.00411649" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
</testsuite>
